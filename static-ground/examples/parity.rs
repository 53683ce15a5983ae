//! Prints `glsl-parity.json`.

fn main() {
    print!("{}", static_ground::fixture::generate());
}
