// Each line of input is "r PATH", which prints a file, or "w PATH", which makes one.
use std::{fs, io};

fn main() {
    for line in io::stdin().lines() {
        match line.unwrap().split_at(2) {
            ("r ", path) => println!("{}", fs::read_to_string(path).unwrap_or("missing".into())),
            (_, path) => fs::write(path, "made").unwrap(),
        }
    }
}
