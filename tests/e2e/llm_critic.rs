//! llm_critic
