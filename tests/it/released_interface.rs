//! Whatever a program could use in a release is still there.
