//! What is known of a place: its name, local time and news.
