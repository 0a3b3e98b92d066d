//! An experiment's `rules`: bringing in those of other files, and showing a mistake in the file that has it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::{Map, Value};

use difflab_algorithms::{Blame, Registry};
use difflab_formula::{Body, Definition, Mistake, Rule};
use difflab_readers::read_text;
use difflab_settings::yaml::Written;

use super::{Document, yaml};
use crate::error::Fault;
use crate::spec::read_rule;
use crate::{Error, limits};

/// A YAML file that rules were read from.
#[derive(Debug, Clone)]
pub(super) struct Source {
    name: String,
    text: Arc<str>,
}

impl Source {
    /// A file whose settings are `tree`.
    pub fn new(name: &str, text: &str, tree: &Value) -> Result<Self, Error> {
        for (rule, definition) in tree["rules"].as_object().into_iter().flatten() {
            for body in Body::ALL.map(Body::key) {
                let commented = definition[body].as_str().filter(|lines| lines.contains('#') && text.contains(" >"));
                let written = commented.and_then(|lines| Written::find(text, &["rules", rule, body], lines));
                if written.is_some_and(|written| written.is_folded()) {
                    let message = "`>` joins the lines, so a comment would swallow the equations after it; write `|`";
                    return Err(Error::setting(name, Fault::new(format!("rules.{rule}.{body}"), message)));
                }
            }
        }
        Ok(Self { name: name.into(), text: text.into() })
    }
}

impl Document {
    /// Replaces `include` by the rules of those files, so that a result holds all that made it.
    pub(super) fn include(&mut self) -> Result<(), Error> {
        let Some(files) = self.tree.as_object_mut().and_then(|keys| keys.shift_remove("include")) else {
            return Ok(());
        };
        let mut found = Included::default();
        self.read_included(&files, (&self.name.clone(), Path::new("")), &mut found)?;
        if self.tree["rules"].is_null() {
            self.tree["rules"] = Map::new().into();
        }
        if let Some(own) = self.tree["rules"].as_object_mut() {
            found.rules.into_iter().for_each(|(name, rule, _)| _ = own.entry(name).or_insert(rule));
        }
        super::tree::tidy_numbers(&mut self.tree["rules"], "rules");
        Ok(())
    }

    /// `files` is the `include` of the file `by`, which lies in `folder`, as seen from the experiment.
    fn read_included(&mut self, files: &Value, (by, folder): (&str, &Path), found: &mut Included) -> Result<(), Error> {
        let fail = |message: String| Error::setting(by, Fault::new("include", message));
        let files: Option<Vec<String>> = match files {
            Value::String(file) => Some(vec![file.clone()]),
            _ => Fault::read(files).map_err(|fault| Error::setting(by, fault.within("include")))?,
        };
        for file in files.into_iter().flatten().map(|file| folder.join(file)) {
            let path = self.folder.join(&file);
            let (name, identity) = (path.display().to_string(), path.canonicalize().unwrap_or_else(|_| path.clone()));
            if found.files.contains(&identity) {
                continue;
            }
            found.files.push(identity);
            limits::count("include", found.files.len(), limits::INCLUDED_FILES)
                .map_err(|fault| Error::setting(by, fault))?;
            let text = read_text(&path, limits::YAML_BYTES).map_err(|cause| fail(format!("{name}: {cause}")))?;
            let tree = yaml::parse(&text, &self.tree).map_err(|fault| Error::setting(&name, fault))?;
            if tree["rules"].is_null() && tree["include"].is_null() {
                return Err(fail(format!("{name} has no `rules`; put its rules under that key, as in an experiment")));
            }
            self.sources.push(Source::new(&name, &text, &tree)?);
            let (folder, rules) = (file.parent().unwrap_or(folder), Fault::read::<Option<Map<_, _>>>(&tree["rules"]));
            for (rule, mut definition) in
                rules.map_err(|fault| Error::setting(&name, fault.within("rules")))?.into_iter().flatten()
            {
                read_rule(&rule, &definition).map_err(|fault| Error::setting(&name, fault))?;
                definition.get_mut("parameters").into_iter().for_each(|defaults| rebase(defaults, folder));
                match found.rules.iter().find(|(other, ..)| *other == rule) {
                    Some((_, other, first)) if *other != definition && self.tree["rules"].get(&rule).is_none() => {
                        return Err(fail(format!("{first} and {name} both have a rule `{rule}`; rename one")));
                    }
                    _ => found.rules.push((rule, definition, name.clone())),
                }
            }
            self.read_included(&tree["include"], (&name, folder), found)?;
        }
        Ok(())
    }

    /// The `registry` with these rules too, once they are checked.
    pub(crate) fn register(
        &self,
        rules: &IndexMap<String, Definition>,
        registry: &Registry,
    ) -> Result<Registry, Error> {
        rules.iter().try_fold(registry.clone(), |registry, (name, definition)| match Rule::check(definition) {
            Ok(rule) => Ok(registry.formula(name, Arc::new(rule))),
            Err(mistake) => {
                let written = serde_json::to_value(definition).expect("it is a tree");
                let text = written.pointer(&format!("/{}", mistake.path.join("/"))).and_then(Value::as_str);
                Err(self.formula_error(name, &mistake, text))
            }
        })
    }

    /// Where in its file a formula made NaN.
    pub(crate) fn explain(&self, blame: &Blame) -> String {
        let Blame { rule, path, text, span, made, advice, .. } = blame.clone();
        let mistake = Mistake { path, span: Some(span), message: format!("this made {made}"), advice };
        self.formula_error(&rule, &mistake, Some(&text)).to_string()
    }

    /// The error for a mistake in a `rule`, of which `text` is the part that has it.
    fn formula_error(&self, rule: &str, mistake: &Mistake, text: Option<&str>) -> Error {
        let path: Vec<&str> = ["rules", rule].into_iter().chain(mistake.path.iter().map(String::as_str)).collect();
        let (Some(text), Some(span)) = (text, mistake.span.clone()) else {
            return self.error(Fault::new(path.join("."), format!("{}; {}", mistake.message, mistake.advice)));
        };
        let in_source = |source: &Source| {
            let written = Written::find(&source.text, &path, text)?;
            let start = written.place_of(span.start);
            let last = text[span.clone()].char_indices().next_back();
            let end = last.map_or(start, |(at, last)| written.place_of(span.start + at) + last.len_utf8());
            let end = source.text.ceil_char_boundary(end);
            Some((source.name.clone(), mistake.excerpt(&source.name, &source.text, start..end)))
        };
        let alone = || (self.name.clone(), mistake.excerpt(&path.join("."), text, span.clone()));
        let (document, excerpt) = self.sources.iter().find_map(in_source).unwrap_or_else(alone);
        Error::Formula { document, fault: Fault::new(path.join("."), &mistake.message), excerpt }
    }
}

#[derive(Default)]
struct Included {
    files: Vec<PathBuf>,
    /// Each rule with its name, and with the file that has it.
    rules: Vec<(String, Value, String)>,
}

/// Makes the paths of input files, which start at `folder`, start where the experiment's do.
fn rebase(tree: &mut Value, folder: &Path) {
    match tree {
        Value::Object(map) => match map.get_mut("file") {
            Some(Value::String(file)) => *file = folder.join(&*file).display().to_string(),
            _ => map.values_mut().for_each(|value| rebase(value, folder)),
        },
        Value::Array(items) => items.iter_mut().for_each(|item| rebase(item, folder)),
        _ => {}
    }
}
