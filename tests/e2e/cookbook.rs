//! The manual's commands do what it says.

use std::fs;

use thrice_tests::{Home, repository};

fn workspace() -> Home {
    let mut home = Home::new();
    home.env("TZ", "Asia/Seoul").at("2026-03-15T02:00:00+09:00").copy("examples/workspace/.", "w");
    home
}

fn tool_names() -> Vec<String> {
    fs::read_dir(repository().join("tools"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect()
}

#[test]
fn every_recipe_prints_what_it_promises() {
    let (home, page) = (workspace(), fs::read_to_string(repository().join("docs/cookbook.md")).unwrap());
    let recipes: Vec<&str> = page.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    assert!(recipes.len() >= 12);
    for recipe in recipes {
        let (command, promised) = recipe.split_once("# → ").unwrap();
        // The other machine is this one.
        let output = home.run(&format!("ssh() {{ shift; \"$@\"; }}; cd w\n{command}")).ok().stdout;
        assert!(output.contains(promised.trim()), "{command}gave:\n{output}");
    }
}

#[test]
fn the_crontab_lines_work_in_a_bare_environment() {
    let home = workspace();
    let lay_out = "mkdir .openclaw && mv w/self-improving . && mv w .openclaw/workspace";
    home.run(lay_out).ok();
    home.copy("examples/targets-by-cron.yaml", ".openclaw/workspace/targets-by-cron.yaml");
    let crontab = fs::read_to_string(repository().join("examples/crontab")).unwrap();
    for line in crontab.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        assert!(!line.contains('%'), "cron reads % as a new line");
        home.run(line.splitn(6, ' ').last().unwrap()).ok();
    }
    assert!(home.read(".openclaw/workspace/AGENTS.md").contains("Celsius"));
    assert!(home.read("thrice-reports/2026-03-15.md").contains("## Needs a decision"));
    assert!(home.read(".openclaw/workspace/active-tasks.md").contains("porcelain"));
}

#[test]
fn every_flag_is_on_its_tools_page_and_in_its_man_page() {
    let home = Home::new();
    for tool in tool_names() {
        let page = fs::read_to_string(repository().join(format!("docs/tools/{tool}.md"))).unwrap();
        let (help, man) =
            (home.run(&format!("{tool} -h")).ok().stdout, home.run(&format!("{tool} --generate man")).ok().stdout);
        let (options, examples) = help.split_once("Examples:").expect(&tool);
        assert!(examples.lines().filter(|line| line.contains(&tool)).count() >= 2, "{tool}");
        let flags = options
            .lines()
            .filter(|line| line.trim_start().starts_with('-'))
            .filter_map(|line| line.split(' ').find(|word| word.starts_with("--")));
        for flag in flags.filter(|flag| !["--help", "--version", "--tz", "--now"].contains(flag)) {
            assert!(page.contains(flag) && man.contains(&flag.replace('-', "\\-")), "{tool} {flag}");
        }
        assert!(home.run(&format!("{tool} --generate zsh")).ok().stdout.starts_with("#compdef"));
    }
}
