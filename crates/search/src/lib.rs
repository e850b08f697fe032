//! The zoom loop and the analysts' contract.
