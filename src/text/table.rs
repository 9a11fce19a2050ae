//! Tables: those that are built in, and those that are printed.

use super::inert;

/// No cell is padded beyond this, so that one huge cell cannot widen every row of its table.
const WIDEST_PADDING: usize = 120;

/// The rows of a tab-separated file in `src/data`, without its comments.
pub fn table_rows(table: &'static str) -> impl Iterator<Item = Vec<&'static str>> {
    table
        .lines()
        .filter(|line| !line.starts_with('#'))
        .map(|line| line.split('\t').collect())
}

/// Rows as lines, with each column as wide as its widest cell. Every cell is made [`inert`].
pub fn table<const N: usize>(rows: &[[String; N]]) -> String {
    let rows: Vec<[String; N]> = rows
        .iter()
        .map(|row| row.each_ref().map(|cell| inert(cell)))
        .collect();
    let widths = column_widths(&rows);
    rows.iter().map(|row| padded_line(row, &widths)).collect()
}

fn column_widths<const N: usize>(rows: &[[String; N]]) -> [usize; N] {
    std::array::from_fn(|column| {
        let widest = rows.iter().map(|row| row[column].chars().count()).max();
        widest.unwrap_or(0).min(WIDEST_PADDING)
    })
}

fn padded_line(cells: &[String], widths: &[usize]) -> String {
    let line: String = std::iter::zip(cells, widths)
        .map(|(cell, &width)| format!("{cell:width$}  "))
        .collect();
    format!("{}\n", line.trim_end())
}
