family!("The marketplace" in Marketplace: marketplace_annotation_invalid);
