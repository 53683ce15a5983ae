//! `init` and `run` on starters as their makers ship them. These install from npm and PyPI.

use crate::support::Sandbox;

/// `make` is a shell command that leaves the starter in the working folder, and `plant` one that changes its looks.
fn passes_then_fails(make: &str, plant: &str) {
    let repo = Sandbox::new();
    let path = format!("{}:{}", repo.beside("python/bin").display(), std::env::var("PATH").unwrap());
    let shell = |script: &str| {
        let mut shell = repo.isolated("sh");
        shell
            .args(["-ec", script])
            .env("PATH", &path)
            .env("GATE", env!("CARGO_BIN_EXE_ground-gate"))
            .env("OUT", repo.out());
        repo.outcome(shell.output().unwrap())
    };
    shell(make).exits(0);
    repo.commit("Start");
    shell(r#""$GATE" init"#).exits(0).says("PASS against itself");
    shell(&format!(r#"{plant}; "$GATE" run --out "$OUT""#)).exits(1).reports("letter-spacing");
}

#[test]
#[ignore = "make soak"]
fn sveltekit_behind_its_own_server() {
    passes_then_fails(
        "npx --yes --package node@22 --package sv@0.17.1 -- sv create . --template minimal --types ts --no-add-ons --no-install",
        "echo '<style>h1 { letter-spacing: 1px }</style>' >> src/routes/+page.svelte",
    );
}

#[test]
#[ignore = "make soak"]
fn mkdocs() {
    passes_then_fails(
        "python3 -m venv ../python; pip install --quiet mkdocs==1.6.1; mkdocs new .; echo 'theme: { name: mkdocs, highlightjs: false }' >> mkdocs.yml",
        "echo 'h1 { letter-spacing: 1px }' > docs/own.css; echo 'extra_css: [own.css]' >> mkdocs.yml",
    );
}
