//! The memory limit of a Linux control group, in either version of the interface.

use std::path::{Path, PathBuf};

/// A mounted hierarchy that may limit memory.
struct Hierarchy {
    /// The group that is mounted. In a container it is the container's own.
    root: PathBuf,
    mount_point: PathBuf,
    is_unified: bool,
}

/// The least limit on this process's groups and their ancestors. `read` gives the text of a file.
pub fn memory_limit(read: impl Fn(&Path) -> Option<String>) -> Option<u64> {
    let groups = read(Path::new("/proc/self/cgroup"))?;
    let mounts = read(Path::new("/proc/self/mountinfo"))?;
    mounts.lines().filter_map(Hierarchy::parse).filter_map(|hierarchy| hierarchy.limit(&groups, &read)).min()
}

impl Hierarchy {
    /// From a line such as `40 36 0:36 / /sys/fs/cgroup/memory rw,relatime - cgroup cgroup rw,memory`.
    fn parse(line: &str) -> Option<Self> {
        let (mount, filesystem) = line.split_once(" - ")?;
        let is_unified = match filesystem.split(' ').collect::<Vec<_>>()[..] {
            ["cgroup2", ..] => true,
            ["cgroup", _, options] if lists_memory(options) => false,
            _ => return None,
        };
        let mut paths = mount.split(' ').skip(3).map(|path| PathBuf::from(path.replace(r"\040", " ")));
        Some(Self { root: paths.next()?, mount_point: paths.next()?, is_unified })
    }

    /// The process's group here, from lines such as `4:memory:/jobs/7` and, for the unified hierarchy, `0::/jobs/7`.
    fn own_group<'a>(&self, groups: &'a str) -> Option<&'a Path> {
        groups.lines().find_map(|line| {
            let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
            let is_here = if self.is_unified { controllers.is_empty() } else { lists_memory(controllers) };
            is_here.then_some(Path::new(group))
        })
    }

    fn limit(&self, groups: &str, read: impl Fn(&Path) -> Option<String>) -> Option<u64> {
        let group = self.own_group(groups)?.strip_prefix(&self.root).ok()?;
        let file = if self.is_unified { "memory.max" } else { "memory.limit_in_bytes" };
        // A group with no limit says `max`, or a number far beyond any machine's memory.
        let limit_of = |group: &Path| read(&self.mount_point.join(group).join(file))?.trim().parse().ok();
        group.ancestors().filter_map(limit_of).min()
    }
}

fn lists_memory(list: &str) -> bool {
    list.split(',').any(|item| item == "memory")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limit(groups: &str, mounts: &str, files: &[(&str, &str)]) -> Option<u64> {
        let own = [("/proc/self/cgroup", groups), ("/proc/self/mountinfo", mounts)];
        memory_limit(|path| own.iter().chain(files).find(|file| Path::new(file.0) == path).map(|file| file.1.into()))
    }

    const UNIFIED: &str = "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n30 22 0:26 / /cg rw shared:4 - cgroup2 cgroup2 rw";

    #[test]
    fn an_ancestors_limit_counts() {
        let files = [("/cg/a/b/memory.max", "max\n"), ("/cg/a/memory.max", "4096\n"), ("/cg/c/memory.max", "1\n")];
        assert_eq!(limit("0::/a/b\n", UNIFIED, &files), Some(4096));
        assert_eq!(limit("0::/a/b\n", UNIFIED, &files[..1]), None);
    }

    #[test]
    fn a_container_sees_its_own_group_at_the_mount_point() {
        assert_eq!(limit("0::/\n", UNIFIED, &[("/cg/memory.max", "512\n")]), Some(512));
        let mounts =
            "5 4 0:3 /box /cg/cpu rw - cgroup cgroup rw,cpu\n6 4 0:4 /box /cg/mem rw - cgroup cgroup rw,memory";
        let files = [("/cg/mem/memory.limit_in_bytes", "2048\n"), ("/cg/mem/job/memory.limit_in_bytes", "1024\n")];
        assert_eq!(limit("3:cpu:/box\n2:memory:/box/job\n0::/\n", mounts, &files), Some(1024));
    }
}
