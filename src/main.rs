fn main() -> std::process::ExitCode {
    fluentcms::App::new().run()
}
