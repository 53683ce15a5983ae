//! A script as a list of functions, each with a checksum of its own syntax in which local names are made alike.

use std::collections::{BTreeSet, HashMap};

use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use oxc_ast::ast::{ArrowFunctionBody, Expression};
use oxc_ast_visit::Visit;
use oxc_parser::{ParseOptions, Parser};
use oxc_semantic::{Scoping, SemanticBuilder};
use oxc_span::SourceType;

use crate::edits::build::is_too_deep;
use crate::edits::spelling::Spelling;

const LONGEST_LIST: usize = 1000;

#[derive(Default)]
pub struct Function {
    /// The functions inside it are no part of this.
    pub checksum: u64,
    /// How many before it in its script have that checksum.
    pub nth_alike: u32,
    /// What it is declared, assigned or listed as.
    pub name: String,
    /// The byte at which its parameters begin. The top level has 0.
    pub start: u32,
    /// The place of the function around it, and its own place among that one's.
    pub parent: Option<(usize, u32)>,
    /// The variables that it names, in the order in which it first does.
    pub variables: Vec<u32>,
    pub characters: BTreeSet<char>,
    pub awaits: bool,
    /// Those that could be a list of classes.
    pub strings: Vec<Box<str>>,
    /// Its strings that could be a key, and whether it reads an event's key and its Control key.
    keys: BTreeSet<String>,
    reads: [bool; 2],
    /// For a listener with a block, the byte just inside that.
    handler_start: Option<u32>,
}

fn as_key(text: &str) -> Option<String> {
    let is_named =
        ["Escape", "Enter", "Space", "ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"].contains(&text);
    match text.strip_prefix("Key").unwrap_or(text).as_bytes() {
        [b' '] => Some("Space".into()),
        [one] if one.is_ascii_alphanumeric() || *one == b'/' => {
            Some(char::from(one.to_ascii_lowercase()).into())
        }
        _ => is_named.then(|| text.into()),
    }
}

impl Function {
    /// Those that it may be waiting for, as the `key` step takes them.
    pub fn keys(&self) -> impl Iterator<Item = String> {
        let chord = |key: &String| {
            if self.reads[1] && key.len() == 1 && key != "/" { format!("Control+{key}") } else { key.clone() }
        };
        self.keys.iter().filter(|_| self.reads[0]).map(chord)
    }
}

pub struct Parsed {
    /// The top level first, and each before those inside it.
    pub functions: Vec<Function>,
}

/// A function that is being read.
#[derive(Default)]
struct Open {
    at: usize,
    syntax: Vec<u8>,
    variables: HashMap<u32, u32>,
    inner: u32,
}

struct Reader<'s> {
    scoping: &'s Scoping,
    spelling: &'s Spelling,
    functions: Vec<Function>,
    open: Vec<Open>,
    alike: HashMap<u64, u32>,
    /// For the function that begins at a byte: its name, and whether it is a listener.
    named: HashMap<u32, (String, bool)>,
}

impl Parsed {
    /// `None` if it does not parse.
    pub fn of(text: &str, spelling: &Spelling) -> Option<Self> {
        if is_too_deep(text) {
            return None;
        }
        let allocator = Allocator::default();
        let options = ParseOptions { preserve_parens: false, ..ParseOptions::default() };
        let parse = |kind| Parser::new(&allocator, text, kind).with_options(options).parse();
        let mut parses = [SourceType::mjs(), SourceType::script()].into_iter().map(parse);
        let program = parses.find(|it| !it.panicked && it.diagnostics.is_empty())?.program;
        let semantic = SemanticBuilder::new().build(&program).semantic;
        let (scoping, functions, open) = (semantic.scoping(), Vec::new(), Vec::new());
        let mut reader =
            Reader { scoping, spelling, functions, open, alike: HashMap::new(), named: HashMap::new() };
        reader.visit_program(&program);
        Some(Self { functions: reader.functions })
    }
}

/// Each listener of a script, with the place just inside its brace.
pub fn handler_starts(text: &str) -> Vec<(String, usize)> {
    let functions = Parsed::of(text, &Spelling::default()).into_iter().flat_map(|parsed| parsed.functions);
    functions.filter_map(|it| Some((it.name, it.handler_start? as usize))).collect()
}

impl Reader<'_> {
    fn write(&mut self, bytes: &[u8]) {
        self.open.last_mut().into_iter().for_each(|open| open.syntax.extend(bytes));
    }

    fn own(&mut self) -> &mut Function {
        &mut self.functions[self.open.last().map_or(0, |open| open.at)]
    }

    fn write_text(&mut self, text: &str) {
        if !text.is_ascii() {
            self.own().characters.extend(text.chars().filter(|&c| c > '\u{24f}'));
        }
        self.write(self.spelling.apply(text).as_bytes());
    }

    fn write_string(&mut self, text: &str) {
        self.write_text(text);
        let spelt = self.spelling.apply(text);
        // In markup, a list of classes is between quotes.
        let lists = spelt
            .split(['"', '\''])
            .filter(|it| it.len() < LONGEST_LIST && it.trim().contains(' ') || it.len() < 40);
        self.own().strings.extend(lists.map(Into::into));
    }

    /// A name that the script declares becomes a number, and a global one stays.
    fn write_variable(&mut self, symbol: Option<oxc_semantic::SymbolId>, name: &str) {
        let (Some(symbol), Some(open)) = (symbol.map(|it| it.index() as u32), self.open.last_mut()) else {
            return self.write(name.as_bytes());
        };
        let variables = &mut self.functions[open.at].variables;
        let number = *open.variables.entry(symbol).or_insert_with(|| {
            variables.push(symbol);
            variables.len() as u32
        });
        open.syntax.extend(number.to_le_bytes());
    }

    fn name(&mut self, value: Option<&Expression>, name: impl FnOnce() -> Option<String>) {
        let start = match value {
            Some(Expression::FunctionExpression(it)) => it.params.span.start,
            Some(Expression::ArrowFunctionExpression(it)) => it.params.span.start,
            _ => return,
        };
        if let Some(name) = name() {
            let is_listener = name.starts_with("on") && name.len() > 4 || name.ends_with(" listener");
            self.named.insert(start, (name, is_listener));
        }
    }

    fn begin(&mut self, start: u32, own_name: Option<&str>, block: Option<u32>) {
        let (name, is_listener) = self.named.remove(&start).unwrap_or_default();
        let parent = self.open.last_mut().map(|open| {
            open.inner += 1;
            (open.at, open.inner)
        });
        self.open.push(Open { at: self.functions.len(), ..Open::default() });
        let name = own_name.map_or(name, Into::into);
        let handler_start = block.filter(|_| is_listener).map(|at| at + 1);
        self.functions.push(Function { name, start, parent, handler_start, ..Function::default() });
    }
}

impl<'a> Visit<'a> for Reader<'_> {
    fn enter_node(&mut self, kind: AstKind<'a>) {
        self.write(&[kind.ty() as u8]);
        match kind {
            AstKind::Program(_) => self.begin(0, None, None),
            AstKind::Function(it) => {
                if let Some(id) = it.id.as_ref().filter(|_| it.is_declaration()) {
                    self.write_variable(id.symbol_id.get(), &id.name);
                }
                let (name, block) =
                    (it.id.as_ref().map(|id| id.name.as_str()), it.body.as_ref().map(|it| it.span.start));
                self.begin(it.params.span.start, name, block);
                self.write(&[it.r#async.into(), it.generator.into()]);
            }
            AstKind::ArrowFunctionExpression(it) => {
                let block = if let ArrowFunctionBody::FunctionBody(body) = &it.body {
                    Some(body.span.start)
                } else {
                    None
                };
                self.begin(it.params.span.start, None, block);
                self.write(&[it.r#async.into()]);
            }
            AstKind::BindingIdentifier(it) => self.write_variable(it.symbol_id.get(), &it.name),
            AstKind::IdentifierReference(it) => {
                let symbol = it.reference_id.get().and_then(|id| self.scoping.get_reference(id).symbol_id());
                self.write_variable(symbol, &it.name);
            }
            AstKind::IdentifierName(it) => {
                self.write_text(&it.name);
                self.own().reads[0] |= it.name == "key" || it.name == "code";
                self.own().reads[1] |= it.name == "ctrlKey";
            }
            AstKind::PrivateIdentifier(it) => self.write(it.name.as_bytes()),
            AstKind::StringLiteral(it) => {
                self.write_string(&it.value);
                self.own().keys.extend(as_key(&it.value));
            }
            AstKind::TemplateElement(it) => self.write_string(&it.value.raw),
            AstKind::NumericLiteral(it) => self.write(&it.value.to_le_bytes()),
            AstKind::BigIntLiteral(it) => self.write(it.value.as_bytes()),
            AstKind::BooleanLiteral(it) => self.write(&[it.value.into()]),
            AstKind::RegExpLiteral(it) => self.write(it.regex.to_string().as_bytes()),
            AstKind::BinaryExpression(it) => self.write(&[it.operator as u8]),
            AstKind::LogicalExpression(it) => self.write(&[it.operator as u8]),
            AstKind::UnaryExpression(it) => self.write(&[it.operator as u8]),
            AstKind::UpdateExpression(it) => self.write(&[it.operator as u8, it.prefix.into()]),
            AstKind::VariableDeclaration(it) => self.write(&[it.kind.is_var().into()]),
            AstKind::StaticMemberExpression(it) => self.write(&[it.optional.into()]),
            AstKind::ComputedMemberExpression(it) => self.write(&[it.optional.into()]),
            AstKind::YieldExpression(it) => self.write(&[it.delegate.into()]),
            AstKind::AwaitExpression(_) => self.own().awaits = true,
            AstKind::PropertyDefinition(it) => self.write(&[it.r#static.into(), it.computed.into()]),
            AstKind::VariableDeclarator(it) => {
                self.name(it.init.as_ref(), || Some(it.id.get_identifier_name()?.to_string()))
            }
            AstKind::AssignmentExpression(it) => {
                self.write(&[it.operator as u8]);
                self.name(Some(&it.right), || it.left.get_identifier_name().map(Into::into));
            }
            AstKind::ObjectProperty(it) => {
                self.write(&[it.kind as u8, it.computed.into()]);
                self.name(Some(&it.value), || it.key.static_name().map(Into::into));
            }
            AstKind::MethodDefinition(it) => {
                self.write(&[it.kind as u8, it.r#static.into(), it.computed.into()]);
                self.named.extend(
                    it.key.static_name().map(|name| (it.value.params.span.start, (name.into(), false))),
                );
            }
            AstKind::CallExpression(it) => {
                self.write(&[it.optional.into()]);
                let argument = |nth: usize| it.arguments.get(nth)?.as_expression();
                if let (Some("addEventListener"), Some(Expression::StringLiteral(event))) =
                    (it.callee_name(), argument(0))
                {
                    self.name(argument(1), || Some(format!("{} listener", event.value)));
                }
            }
            _ => {}
        }
    }

    fn leave_node(&mut self, kind: AstKind<'a>) {
        if matches!(kind, AstKind::Program(_) | AstKind::Function(_) | AstKind::ArrowFunctionExpression(_))
            && let Some(Open { at, syntax, .. }) = self.open.pop()
        {
            let checksum =
                u64::from_le_bytes(*blake3::hash(&syntax).as_bytes().first_chunk().unwrap_or(&[0; 8]));
            let alike = self.alike.entry(checksum).or_default();
            (self.functions[at].checksum, self.functions[at].nth_alike) = (checksum, *alike);
            *alike += 1;
        }
        self.write(&[u8::MAX]);
    }
}
