fn main() -> std::process::ExitCode {
    ground_gate::main()
}
