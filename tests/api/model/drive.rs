//! A drive as plain lists, in which everything is worked out the slow and obvious way.

use std::collections::BTreeSet;

/// Things are known by a number, which grows with the order of their creation.
pub type Parent = Option<usize>;
pub type Refusal = Result<(), &'static str>;

#[derive(Clone, Debug)]
pub struct Node {
    pub number: usize,
    pub parent: Parent,
    pub name: String,
    pub marked: bool,
    /// A file's content and then its versions, each as its length. Empty for a folder.
    pub contents: Vec<usize>,
}

impl Node {
    pub fn is_file(&self) -> bool {
        !self.contents.is_empty()
    }
}

#[derive(Default)]
pub struct Drive {
    pub nodes: Vec<Node>,
    pub made: usize,
}

pub const QUOTA: usize = 150;
pub const VERSIONS: usize = 3;

fn require(holds: bool, code: &'static str) -> Refusal {
    if holds { Ok(()) } else { Err(code) }
}

impl Drive {
    fn node(&self, number: usize) -> &Node {
        self.nodes.iter().find(|it| it.number == number).unwrap()
    }

    fn edit(&mut self, number: usize) -> &mut Node {
        self.nodes.iter_mut().find(|it| it.number == number).unwrap()
    }

    /// From the top down to the thing itself.
    fn trail(&self, at: Parent) -> Vec<&Node> {
        at.map_or(vec![], |at| [self.trail(self.node(at).parent), vec![self.node(at)]].concat())
    }

    pub fn path(&self, at: Parent) -> String {
        Vec::from_iter(self.trail(at).iter().map(|it| &*it.name)).join("/")
    }

    pub fn is_trashed(&self, at: Parent) -> bool {
        self.trail(at).iter().any(|it| it.marked)
    }

    pub fn is_within(&self, at: Parent, top: Parent) -> bool {
        top.is_none_or(|top| self.trail(at).iter().any(|it| it.number == top))
    }

    fn held(&self) -> BTreeSet<usize> {
        self.nodes.iter().flat_map(|it| it.contents.clone()).collect()
    }

    pub fn used(&self) -> usize {
        self.held().iter().sum()
    }

    fn named(&self, parent: Parent, name: &str, is_file: bool) -> Parent {
        let matches = |it: &&Node| {
            (it.parent, &*it.name, it.is_file(), it.marked) == (parent, name, is_file, false)
        };
        self.nodes.iter().rfind(matches).map(|it| it.number)
    }

    fn free_name(&self, parent: Parent, name: &str) -> String {
        let mut names =
            (1..).map(|at| if at == 1 { name.into() } else { format!("{name} ({at})") });
        names.find(|name| self.named(parent, name, false).is_none()).unwrap()
    }

    fn add(&mut self, parent: Parent, name: &str, contents: Vec<usize>) -> Parent {
        self.made += 1;
        self.nodes.push(Node {
            number: self.made,
            parent,
            name: name.into(),
            marked: false,
            contents,
        });
        Some(self.made)
    }

    fn ensure(&mut self, base: Parent, path: &str) -> Parent {
        let names = path.split('/').filter(|name| !name.is_empty());
        names.fold(base, |at, name| {
            self.named(at, name, false).or_else(|| self.add(at, name, vec![]))
        })
    }

    pub fn create_folder(&mut self, parent: Parent, name: &str) -> Refusal {
        require(!self.is_trashed(parent) && self.named(parent, name, false).is_none(), "CONFLICT")?;
        self.add(parent, name, vec![]);
        Ok(())
    }

    pub fn upload(
        &mut self,
        base: Parent,
        path: &str,
        name: &str,
        size: usize,
        mode: &str,
    ) -> Refusal {
        require(!self.is_trashed(base), "CONFLICT")?;
        let folder =
            if path.is_empty() { Some(base) } else { self.named(base, path, false).map(Some) };
        let existing =
            folder.and_then(|at| self.named(at, name, true)).filter(|_| mode != "KEEP_BOTH");
        if existing.is_some() && mode == "SKIP" {
            return Ok(());
        }
        require(self.held().contains(&size) || self.used() + size <= QUOTA, "QUOTA_EXCEEDED")?;
        match existing {
            Some(file) => self.replace(file, size),
            None => {
                let folder = self.ensure(base, path);
                self.add(folder, name, vec![size]);
            }
        }
        Ok(())
    }

    fn replace(&mut self, file: usize, size: usize) {
        let contents = &mut self.edit(file).contents;
        if contents[0] != size {
            contents.insert(0, size);
            contents.truncate(1 + VERSIONS);
        }
    }

    pub fn restore_version(&mut self, file: usize, version: usize) -> Refusal {
        require(!self.is_trashed(Some(file)), "CONFLICT")?;
        self.replace(file, self.node(file).contents[1 + version]);
        Ok(())
    }

    pub fn purge_version(&mut self, file: usize, version: usize) -> Refusal {
        self.edit(file).contents.remove(1 + version);
        Ok(())
    }

    pub fn rename(&mut self, at: usize, name: &str) -> Refusal {
        let it = self.node(at);
        require(
            it.is_file() || it.name == name || self.named(it.parent, name, false).is_none(),
            "CONFLICT",
        )?;
        self.edit(at).name = name.into();
        Ok(())
    }

    pub fn move_to(&mut self, at: usize, to: Parent) -> Refusal {
        let it = self.node(at);
        let fits = it.is_file() || it.parent == to || self.named(to, &it.name, false).is_none();
        require(fits && !self.is_within(to, Some(at)), "CONFLICT")?;
        require(!self.is_trashed(Some(at)) && !self.is_trashed(to), "CONFLICT")?;
        self.edit(at).parent = to;
        Ok(())
    }

    /// The thing, and what is below it without a mark of its own: level by level, and by name.
    fn with_contents(&self, top: usize) -> Vec<Node> {
        let (mut found, mut next) = (vec![self.node(top).clone()], 0);
        while let Some(parent) = found.get(next).map(|it| it.number) {
            let inside = self.nodes.iter().filter(|it| it.parent == Some(parent) && !it.marked);
            let mut inside = Vec::from_iter(inside.cloned());
            inside.sort_by(|a, b| a.name.cmp(&b.name));
            found.extend(inside);
            next += 1;
        }
        found
    }

    pub fn copy(&mut self, at: usize, to: Parent) -> Refusal {
        require(!self.is_trashed(Some(at)) && !self.is_trashed(to), "CONFLICT")?;
        let mut all = self.with_contents(at);
        all.sort_by_key(|it| it.is_file().then_some(it.number));
        let mut copies = std::collections::HashMap::new();
        for it in all {
            let parent = if it.number == at { to } else { copies[&it.parent] };
            let name = if it.is_file() { it.name } else { self.free_name(parent, &it.name) };
            copies.insert(
                Some(it.number),
                self.add(parent, &name, it.contents.into_iter().take(1).collect()),
            );
        }
        Ok(())
    }

    pub fn trash(&mut self, at: usize) -> Refusal {
        self.edit(at).marked |= !self.is_trashed(Some(at));
        Ok(())
    }

    pub fn restore(&mut self, at: usize) -> Refusal {
        if self.is_trashed(Some(at)) {
            let it = self.node(at).clone();
            let parent = self.ensure(None, &self.path(it.parent));
            let name =
                if it.is_file() { it.name.clone() } else { self.free_name(parent, &it.name) };
            *self.edit(at) = Node { parent, name, marked: false, ..it };
        }
        Ok(())
    }

    pub fn purge(&mut self, at: usize) -> Refusal {
        require(self.is_trashed(Some(at)), "CONFLICT")?;
        let heir = self.node(at).parent;
        let doomed = Vec::from_iter(self.with_contents(at).iter().map(|it| Some(it.number)));
        self.nodes.retain(|it| !doomed.contains(&Some(it.number)));
        self.nodes
            .iter_mut()
            .filter(|it| doomed.contains(&it.parent))
            .for_each(|it| it.parent = heir);
        Ok(())
    }

    pub fn empty_trash(&mut self) -> Refusal {
        self.nodes =
            self.nodes.iter().filter(|it| !self.is_trashed(Some(it.number))).cloned().collect();
        Ok(())
    }
}
