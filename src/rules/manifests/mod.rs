family!("Files": manifest_invalid);
