//! Kubernetes quantities, such as `500m` and `64Mi`.

/// The amount, near enough to compare two. `None` when Kubernetes cannot parse it.
pub fn amount(text: &str) -> Option<f64> {
    let text = text.trim();
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let suffix = unsigned.trim_start_matches(is_part_of_number);
    let number: f64 = text.strip_suffix(suffix)?.parse().ok()?;
    Some(number * multiplier(suffix)?)
}

fn is_part_of_number(character: char) -> bool {
    character.is_ascii_digit() || character == '.'
}

/// What a suffix stands for. It is a decimal unit, a binary unit, or an exponent as in `2e3`.
fn multiplier(suffix: &str) -> Option<f64> {
    const KIBI: f64 = 1024.0;
    let multiplier = match suffix {
        "n" => 1e-9,
        "u" => 1e-6,
        "m" => 1e-3,
        "" => 1.0,
        "k" => 1e3,
        "M" => 1e6,
        "G" => 1e9,
        "T" => 1e12,
        "P" => 1e15,
        "E" => 1e18,
        "Ki" => KIBI,
        "Mi" => KIBI.powi(2),
        "Gi" => KIBI.powi(3),
        "Ti" => KIBI.powi(4),
        "Pi" => KIBI.powi(5),
        "Ei" => KIBI.powi(6),
        _ => {
            let exponent = suffix.strip_prefix(['e', 'E'])?.parse().ok()?;
            10f64.powi(exponent)
        }
    };
    Some(multiplier)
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
