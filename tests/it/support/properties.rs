//! Generated tests that make the same runs each time.

use proptest::test_runner::{Config, RngSeed};

/// `PROPTEST_CASES` asks for more runs, and `PROPTEST_RNG_SEED` for others.
pub fn seeded(cases: u32) -> Config {
    // The default has read both variables.
    let mut config = Config::default();
    if std::env::var_os("PROPTEST_CASES").is_none() {
        config.cases = cases;
    }
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    config.failure_persistence = None;
    config
}
