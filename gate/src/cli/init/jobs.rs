//! The text of the workflows and jobs that `init` writes, all cut from one template.

use regex::Captures;

use crate::text::pattern;

const WHOLE: &str = include_str!("../../../templates/workflow.yml");
const UPLOAD: &str = "      - name: Upload the files that passed\n";
const COMMENT: &str = "\n  # Apart from";
const DEPLOY: &str = "\n  deploy:\n";
pub const GATE_JOB: &str = "ground-gate";
pub const PAGES: &str = "github-pages";

fn between(from: &str, to: &str) -> &'static str {
    let rest = &WHOLE[WHOLE.find(from).expect("the template has it")..];
    &rest[..rest.find(to).expect("the template has it")]
}

/// For a repository with no deploy.
pub fn gate_and_deploy(branch: &str, setup: String) -> String {
    // A branch filter is a pattern.
    let filter = yaml(&branch.replace('+', r"\+").replace('!', r"\!"));
    fill(WHOLE, &[("filter", filter), ("setup", setup), ("environment", String::new())])
}

pub fn review(setup: String) -> String {
    let job = gate_job(setup, PAGES, false)
        .replace(between("          # Against the push", "          # {{env"), "");
    include_str!("../../../templates/workflow-review.yml").to_owned() + &job + &comment_job()
}

/// What follows the gate's job in a workflow that runs on pull requests.
pub fn comment_job() -> String {
    let job = between(COMMENT, DEPLOY).replace("needs: gate", &format!("needs: {GATE_JOB}"));
    job.replace("  comment:\n", &format!("  {GATE_JOB}-comment:\n"))
}

/// For another workflow, whose deploys go to `environment`. With `uploads`, it leaves the files that passed for Pages.
pub fn gate_job(setup: String, environment: &str, uploads: bool) -> String {
    let job = between("  gate:\n", if uploads { COMMENT } else { UPLOAD }).replacen("gate", GATE_JOB, 1);
    let is_needed = |line: &&str| !line.contains("inputs.base") && (uploads || !line.contains("save-site"));
    let environment = if environment == PAGES {
        String::new()
    } else {
        format!("          environment: {}\n", yaml(environment))
    };
    fill(
        &String::from_iter(job.split_inclusive('\n').filter(is_needed)),
        &[("setup", setup), ("environment", environment)],
    )
}

/// The key that keeps a workflow's runs in order.
pub fn concurrency() -> &'static str {
    between("# A push is judged once", "jobs:\n")
}

/// Text as a YAML string, in which GitHub finds no expression to evaluate.
pub fn yaml(text: &str) -> String {
    serde_json::Value::from(text.replace("${{", "${{ '${{' }}")).to_string()
}

/// Replaces each `"{{name}}"`, and each line that is `# {{name}}`. Written so, a template is a workflow that can
/// be linted.
pub fn fill(template: &str, values: &[(&str, String)]) -> String {
    let placeholder = pattern(r#"(?m)"\{\{(\w+)\}\}"|^ *# \{\{(\w+)\}\}\n"#);
    let value = |found: &Captures| {
        let (_, [name]) = found.extract();
        &values.iter().find(|(key, _)| *key == name).expect("a placeholder has a value").1
    };
    placeholder.replace_all(template, value).into()
}
