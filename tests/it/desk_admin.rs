//! People, agents, tokens, webhooks and the logs at the desk.
