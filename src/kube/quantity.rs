//! Kubernetes quantities, such as `500m` and `64Mi`.

/// The amount, near enough to compare two. `None` when Kubernetes cannot parse it.
pub fn amount(text: &str) -> Option<f64> {
    let text = text.trim();
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let suffix = unsigned.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let number: f64 = text[..text.len() - suffix.len()].parse().ok()?;
    let place = |units: &[&str]| {
        units
            .iter()
            .position(|unit| *unit == suffix)
            .map(|at| at as i32)
    };
    let decimal =
        place(&["n", "u", "m", "", "k", "M", "G", "T", "P", "E"]).map(|at| 1000f64.powi(at - 3));
    let binary = || place(&["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"]).map(|at| 1024f64.powi(at + 1));
    let exponent = || Some(10f64.powi(suffix.strip_prefix(['e', 'E'])?.parse().ok()?));
    Some(number * decimal.or_else(binary).or_else(exponent)?)
}

#[cfg(test)]
mod tests {
    use super::amount;

    #[test]
    fn every_kind_of_suffix_is_read_and_no_other() {
        for (text, expected) in [
            ("2", 2.0),
            ("500m", 0.5),
            ("1.5Ki", 1536.0),
            ("2e3", 2e3),
            ("1E", 1e18),
            ("-.5", -0.5),
        ] {
            assert_eq!(amount(text), Some(expected), "{text}");
        }
        for text in ["", "64MB", "1K", "1mi", "1 Gi", "1.2.3", "1e", "${LIMIT}"] {
            assert_eq!(amount(text), None, "{text}");
        }
    }
}
