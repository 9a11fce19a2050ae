//! What operators ask for of the Prometheus operator, which OpenShift's monitoring stack installs.

pub const GROUP: &str = "monitoring.coreos.com";
pub const VERSION: &str = "v1";
pub const KINDS: [&str; 3] = ["PodMonitor", "PrometheusRule", "ServiceMonitor"];
