//! What browsers and caches rely on: CORS, validators and cache headers.
