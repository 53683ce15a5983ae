//! Which views and checks a run takes, given its flags.

use std::collections::{BTreeSet, BinaryHeap, HashMap, HashSet};

use crate::{Backend, Browser, Case, Check, Config, Error, Software, Suite, View, ViewName, unknown_name};

/// An empty list leaves nothing out.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    pub suites: Vec<Suite>,
    /// Names of cases, views, scenarios and checks. A case or scenario brings the checks that measure it.
    pub only: Vec<String>,
    pub backends: Vec<Backend>,
    pub dsf: Vec<f64>,
    /// In place of the config's.
    pub browsers: Vec<Browser>,
}

#[derive(Debug, Clone, Default)]
pub struct Plan {
    pub exact: Vec<View>,
    pub checks: Vec<PlannedCheck>,
    /// For the perf suite, the load suite or both.
    pub perf: Vec<View>,
}

/// A check on one view, or on files.
#[derive(Debug, Clone)]
pub struct PlannedCheck {
    pub name: String,
    pub check: Check,
    pub view: Option<View>,
    /// The view that an `agree` compares with.
    pub other: Option<View>,
    /// False for an opt-in check that nothing asked for.
    pub judged: bool,
    pub order: usize,
}

impl Selection {
    pub fn runs(&self, suite: Suite) -> bool {
        if self.suites.is_empty() { &Suite::ALL[..] } else { &self.suites }.contains(&suite)
    }

    fn has(&self, suite: Suite) -> bool {
        self.suites.is_empty()
            || self.suites.iter().any(|&own| own == suite || (own, suite) == (Suite::Load, Suite::Perf))
    }

    fn names(&self, name: &str) -> bool {
        self.only.iter().any(|only| only == name)
    }

    fn view_filter(&self) -> impl Fn(&View) -> bool {
        let only: Vec<_> = self.only.iter().map(|name| ViewName::new(name)).collect();
        move |view| only.is_empty() || only.iter().any(|name| name.names(view))
    }

    fn allows(&self, view: &View) -> bool {
        let backend =
            view.backend.is_none_or(|backend| self.backends.is_empty() || self.backends.contains(&backend));
        backend && (self.dsf.is_empty() || self.dsf.contains(&view.viewport.scale))
    }

    /// A case's views in the browsers that the run has for it.
    fn views_of(&self, config: &Config, case: &Case) -> Vec<View> {
        let lists = [&self.browsers, &case.browsers, &config.browsers];
        case.views_in(lists.into_iter().find(|list| !list.is_empty()).map_or(&[Browser::Chrome], |list| list))
    }

    fn views(&self, config: &Config, suite: Suite) -> Vec<View> {
        let cases = config.cases.iter().filter(|case| self.has(suite) && case.suites.contains(&suite));
        let names_view = self.view_filter();
        let chosen = |case: &Case| {
            let mut views = if suite == Suite::Perf { case.views() } else { self.views_of(config, case) };
            views.retain(|view| names_view(view) && self.allows(view));
            let first = views.first().map(|view| view.viewport);
            views.retain(|view| suite != Suite::Perf || Some(view.viewport) == first);
            views
        };
        cases.flat_map(chosen).enumerate().map(|(order, view)| View { order, ..view }).collect()
    }
}

/// Every row of a check.
fn expand(check: &Check, config: &Config, selection: &Selection) -> Vec<PlannedCheck> {
    let cases =
        |name: Option<&String>| Vec::from_iter(config.all_cases().filter(|case| Some(&case.name) == name));
    let planned =
        |name, view, other| PlannedCheck { name, check: check.clone(), view, other, judged: true, order: 0 };
    let own = cases(check.case.as_ref());
    if own.is_empty() {
        return vec![planned(check.name.clone(), None, None)];
    }
    let others = check.agree.as_ref().map(|agree| cases(agree.case.as_ref().or(check.case.as_ref())));
    let others = Vec::from_iter(others.into_iter().flatten().flat_map(Case::views));
    let plain = Vec::from_iter(own.iter().copied().flat_map(Case::views));
    let places = HashMap::<_, _>::from_iter(plain.iter().enumerate().map(|(at, view)| (&view.name, at)));
    let row = |view: View| {
        let at = places[&view.name_in(Browser::default())];
        let variant = &view.name[if plain.len() > 1 { view.case.name.len() } else { plain[at].name.len() }..];
        let (name, browser) = (format!("{}{variant}", check.name), view.browser);
        let other =
            others.get(at).map(|other| View { name: other.name_in(browser), browser, ..other.clone() });
        planned(name, Some(view), other)
    };
    own.iter().flat_map(|case| selection.views_of(config, case)).map(row).collect()
}

/// About how many times as long a view takes to time as to compare.
const LOADS_TO_TIME: u64 = 10;

/// About how long a view takes to compare, in pixels. Every shard must come to the same figure, so it follows from the
/// config alone.
fn cost(View { case, viewport, .. }: &View) -> u64 {
    const A_LOAD: u64 = 500_000;
    let pixels =
        (f64::from(viewport.size.width) * f64::from(viewport.size.height) * viewport.scale.powi(2)) as u64;
    let pictures = case.poses().len() as u64 * if case.full_page { 4 } else { 1 };
    (A_LOAD + pixels * pictures) * if case.stochastic { 16 } else { 1 }
}

impl Plan {
    pub fn needs_webgpu(&self) -> bool {
        self.views().any(|view| view.backend == Some(Backend::Webgpu) && view.browser == Browser::Chrome)
    }

    pub fn browsers(&self) -> BTreeSet<Browser> {
        self.views().map(|view| view.browser).collect()
    }

    /// An unknown name, and a selection of nothing, are errors.
    pub fn new(config: &Config, selection: &Selection) -> Result<Self, Error> {
        let mut checks: Vec<_> =
            config.checks.iter().flat_map(|check| expand(check, config, selection)).collect();
        let mut added = Vec::new();
        for name in &selection.only {
            let wanted = ViewName::new(name);
            let is_view =
                || config.all_cases().flat_map(Case::nameable_views).any(|view| wanted.names(&view));
            if !config.selectable().chain(checks.iter().map(|row| row.name.as_str())).any(|own| own == name)
                && !is_view()
            {
                let unknown =
                    || Error::Selection(unknown_name("case, view or check", name, config.selectable()));
                added.push(config.added_view(name).ok_or_else(unknown)?);
            }
        }
        let names_view = selection.view_filter();
        checks.retain_mut(|row| {
            let named = selection.names(&row.check.name) || selection.names(&row.name);
            row.judged = !row.check.opt_in || named || config.enable.contains(&row.check.name);
            let wanted = named || row.view.as_ref().map_or(selection.only.is_empty(), &names_view);
            selection.has(Suite::Checks)
                && wanted
                && row.view.as_ref().is_none_or(|view| selection.allows(view))
        });
        for (order, row) in checks.iter_mut().enumerate() {
            row.order = order;
        }
        let mut exact = selection.views(config, Suite::Exact);
        for view in added.into_iter().filter(|_| selection.has(Suite::Exact)) {
            exact.push(View { order: exact.len(), ..view });
        }
        let plan = Self { exact, checks, perf: selection.views(config, Suite::Perf) };
        if plan.is_empty() {
            return Err(Error::Selection(if config.cases.is_empty() && config.checks.is_empty() {
                "the config has no views: add a [[case]] with a name and a path".into()
            } else {
                "the selection has no views and no checks: widen --suite, --only, --browser, --backends or --dsf".into()
            }));
        }
        Ok(plan)
    }

    /// Keeps part `index` (from 1) of `count`. Whole cases and pages, each with its checks, go to the same part in all of
    /// the plans. The dearest is dealt first, each to the part that has the least so far.
    pub fn keep_shard<'a>(plans: impl IntoIterator<Item = &'a mut Self>, index: usize, count: usize) {
        let unit = |view: &View| view.case.page().unwrap_or(&view.case.name).to_owned();
        let of_check = |row: &PlannedCheck| row.view.as_ref().map_or(row.check.name.clone(), unit);
        let plans = Vec::from_iter(plans);
        let mut costs: HashMap<String, (u64, usize)> = HashMap::new();
        for plan in &plans {
            let exact = plan.exact.iter().map(|view| (unit(view), cost(view)));
            let perf = plan.perf.iter().map(|view| (unit(view), LOADS_TO_TIME * cost(view)));
            let checks = plan
                .checks
                .iter()
                .map(|row| (of_check(row), row.view.as_ref().map_or(1, |view| cost(view) / 2)));
            for (unit, cost) in exact.chain(perf).chain(checks) {
                let next = costs.len();
                costs.entry(unit).or_insert((0, next)).0 += cost;
            }
        }
        let mut units = Vec::from_iter(costs);
        units.sort_by_key(|(_, (cost, place))| (std::cmp::Reverse(*cost), *place));
        let mut parts =
            BinaryHeap::from_iter((1..=count.min(units.len())).map(|part| std::cmp::Reverse((0, part))));
        let mut mine = HashSet::new();
        for (unit, (cost, _)) in units {
            let Some(mut least) = parts.peek_mut() else { break };
            least.0.0 += cost;
            mine.extend((least.0.1 == index).then_some(unit));
        }
        for plan in plans {
            plan.exact.retain(|view| mine.contains(&unit(view)));
            plan.perf.retain(|view| mine.contains(&unit(view)));
            plan.checks.retain(|row| mine.contains(&of_check(row)));
        }
    }

    /// Leaves out what `other` looks at in the same way.
    pub fn leave_out(&mut self, other: &Self) {
        let of_view = |view: &View| {
            let case = Case {
                pages: Vec::new(),
                suites: Vec::new(),
                viewports: Vec::new(),
                browsers: Vec::new(),
                ..(*view.case).clone()
            };
            format!("{:?}", (&view.name, &view.path, case))
        };
        let of_check = |row: &PlannedCheck| {
            let views = Vec::from_iter(row.view.iter().chain(&row.other).map(of_view));
            format!("{:?}", (&row.name, &row.check, row.judged, views))
        };
        for (own, theirs) in [(&mut self.exact, &other.exact), (&mut self.perf, &other.perf)] {
            let theirs = HashSet::<_>::from_iter(theirs.iter().map(of_view));
            own.retain(|view| !theirs.contains(&of_view(view)));
        }
        let theirs = HashSet::<_>::from_iter(other.checks.iter().map(of_check));
        self.checks.retain(|row| row.judged && !theirs.contains(&of_check(row)));
    }

    pub fn is_empty(&self) -> bool {
        self.exact.is_empty() && self.perf.is_empty() && self.checks.iter().all(|row| !row.judged)
    }

    /// Every view that will be loaded.
    pub fn views(&self) -> impl Iterator<Item = &View> {
        let checked =
            self.checks.iter().filter(|row| row.judged).flat_map(|row| row.view.iter().chain(&row.other));
        self.exact.iter().chain(&self.perf).chain(checked)
    }

    /// Gives every view the sizes of a software renderer.
    pub fn shrink(&mut self, software: &Software) {
        let checked = self.checks.iter_mut().flat_map(|row| row.view.iter_mut().chain(&mut row.other));
        self.exact.iter_mut().chain(&mut self.perf).chain(checked).for_each(|view| view.shrink(software));
    }
}
