//! The formats that the API server holds a string to. It ignores any other.

/// `supportedVersionedFormats` in apiextensions-apiserver, but for `password`, which is any string.
const CHECKED: &[&str] = &[
    "bsonobjectid",
    "byte",
    "cidr",
    "creditcard",
    "date",
    "date-time",
    "datetime",
    "duration",
    "email",
    "hexcolor",
    "hostname",
    "ipv4",
    "ipv6",
    "isbn",
    "isbn10",
    "isbn13",
    "k8s-long-name",
    "k8s-short-name",
    "mac",
    "rgbcolor",
    "ssn",
    "uri",
    "uuid",
    "uuid3",
    "uuid4",
    "uuid5",
];

pub fn is_checked(format: &str) -> bool {
    CHECKED.contains(&format)
}
