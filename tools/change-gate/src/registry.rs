//! Whether a model's name and tag exist. Models invent both.

use std::time::Duration;

use shared::http::Server;
use shared::ollama::ModelName;
use shared::record::{Availability, Proposal};

const PATIENCE: Duration = Duration::from_secs(10);
const MANIFEST: &str = "application/vnd.docker.distribution.manifest.v2+json";

/// Notes in a proposal what the registry says of its model, if it has one.
pub fn look_up(registry: &Server, proposal: &mut Proposal) {
    let Some(name) = proposal.model.as_ref().and_then(|name| name.parse::<ModelName>().ok()) else { return };
    // A name that holds another host has no path here, so a host that a model made up is never called.
    let reply = name.manifest_path().and_then(|path| registry.get(&path, MANIFEST, PATIENCE).ok());
    (proposal.registry, proposal.download_bytes) = match reply {
        // A captive portal answers 200 too, but not with a manifest.
        Some(reply) if reply.status == 200 && reply.body.is_object() => {
            let sizes =
                reply.body["layers"].as_array().into_iter().flatten().filter_map(|layer| layer["size"].as_u64());
            (Some(Availability::Exists), sizes.reduce(u64::saturating_add))
        }
        Some(reply) if reply.status == 404 => (Some(Availability::Absent), None),
        _ => (Some(Availability::Unknown), None),
    };
}
