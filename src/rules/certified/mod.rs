family!("The certified repositories" in Certified | Marketplace: graph_pruned);
