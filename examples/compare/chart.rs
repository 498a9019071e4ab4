//! A bar chart of the results, as SVG.

use crate::race::Outcome;
use std::fmt::{self, Write};

const ROW: usize = 22;
const LEFT: f64 = 130.0;
const WIDTH: f64 = 420.0;
/// Bars are cut off at this many times the fastest.
const LONGEST: f64 = 30.0;

pub fn draw(scenes: &[(String, Vec<Outcome>)]) -> Result<String, fmt::Error> {
    let height = ROW * (2 + scenes.iter().map(|(_, outcomes)| outcomes.len() + 1).sum::<usize>());
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 660 {height}" font-family="sans-serif" font-size="13">
<rect width="660" height="{height}" fill="white"/>
<text x="{LEFT}" y="18">time a frame: <tspan fill="#36c">build</tspan> and <tspan fill="#d50">pairs</tspan></text>
"##
    );
    let mut y = 18;
    for (name, outcomes) in scenes {
        y += ROW;
        let name = name.replace('&', "&amp;").replace('<', "&lt;");
        writeln!(svg, r#"<text x="8" y="{y}" font-weight="bold">{name}</text>"#)?;
        let totals = || outcomes.iter().map(|outcome| outcome.build + outcome.pairs);
        let full = totals().fold(1e-9, f64::max).min(LONGEST * totals().fold(f64::MAX, f64::min).max(1e-9));
        for (outcome, total) in outcomes.iter().zip(totals()) {
            y += ROW;
            let [build, whole] = [outcome.build, total].map(|seconds| WIDTH * (seconds / full).min(1.0));
            writeln!(svg, r#"<text x="{}" y="{y}" text-anchor="end">{}</text>"#, LEFT - 8.0, outcome.name)?;
            for (width, colour) in [(whole, "#d50"), (build, "#36c")] {
                writeln!(svg, r#"<rect x="{LEFT}" y="{}" width="{width:.1}" height="16" fill="{colour}"/>"#, y - 13)?;
            }
            let cut = if total > full { "… " } else { "" };
            writeln!(svg, r#"<text x="{:.1}" y="{y}">{cut}{:.2} ms</text>"#, LEFT + whole + 6.0, total * 1e3)?;
        }
    }
    Ok(svg + "</svg>\n")
}
