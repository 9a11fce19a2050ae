family!("OLM v1" in OlmV1: v1_install_mode, v1_feature_unsupported, v1_webhook_unsupported, v1_crd_upgrade_unsafe);
