// usage: rust-regex FILE ROUNDS. Compiles regular expressions and searches JavaScript with them,
// through the lazy DFA and, for captures, the backtracker and the NFA simulation.
use regex::bytes::RegexBuilder;

const PATTERNS: [&str; 7] = [
    r"[A-Za-z_$][\w$]*",
    r"\b\d+\.\d+(?:e[-+]?\d+)?\b",
    r"(?i)matrix|vector|quaternion|texture|buffer",
    r"(?s)/\*\*.*?\*/",
    r"@param \{([^}]+)\} \[?(\w+)",
    r"this\.(\w+) = ([^;\n]+);",
    r"(?m)^\s*(?:for|while|if) \( (.*) \) \{$",
];

fn main() {
    let args: Vec<String> = std::env::args().collect();
    let text = std::fs::read(&args[1]).unwrap();
    for round in 0..args[2].parse::<usize>().unwrap() {
        for pattern in PATTERNS {
            let regex = RegexBuilder::new(pattern).unicode(false).build().unwrap();
            let (mut count, mut hash) = (0u32, 0u32);
            for captures in regex.captures_iter(&text[round * 1000..]) {
                count += 1;
                for group in captures.iter().flatten() {
                    hash = (hash ^ group.start() as u32).wrapping_mul(16777619) ^ group.end() as u32;
                }
            }
            println!("{count} {hash:08x} {pattern}");
        }
    }
}
