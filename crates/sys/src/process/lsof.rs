//! What a process has open, where only `lsof` tells: no safe library gives the path of a descriptor on macOS.

use std::io;
use std::path::PathBuf;
use std::process::Command;

const PROGRAM: &str = if cfg!(target_os = "macos") { "/usr/sbin/lsof" } else { "lsof" };

pub(super) fn open_files(pid: u32) -> io::Result<Vec<PathBuf>> {
    Ok(names(pid, &["-d", "0-99999"])?.into_iter().map(PathBuf::from).filter(|path| path.is_absolute()).collect())
}

pub(super) fn listening_ports(pid: u32) -> io::Result<Vec<u16>> {
    let addresses = names(pid, &["-i4TCP", "-sTCP:LISTEN"])?;
    Ok(addresses.iter().filter_map(|address| address.rsplit_once(':')?.1.parse().ok()).collect())
}

/// Its exit status is 1 whenever it finds nothing, so that is not looked at.
fn names(pid: u32, selection: &[&str]) -> io::Result<Vec<String>> {
    // In another locale it would escape what is not ASCII.
    let locale = if cfg!(target_os = "macos") { "en_US.UTF-8" } else { "C.UTF-8" };
    let mut lsof = Command::new(PROGRAM);
    lsof.env("LC_ALL", locale).args(["-nPw", "-Fn", "-a", "-p", &pid.to_string()]).args(selection);
    let listed = lsof.output()?.stdout;
    Ok(String::from_utf8_lossy(&listed).lines().filter_map(|line| Some(line.strip_prefix('n')?.to_owned())).collect())
}

#[cfg(test)]
mod tests {
    use handover_display_testkit::system_tool;

    use super::*;
    use crate::process::Process;

    #[test]
    fn lsof_and_the_system_agree_on_files_and_ports() {
        let Some(_) = system_tool(PROGRAM) else { return };
        let file = tempfile::Builder::new().prefix("열린 파일").tempfile().unwrap();
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let (path, address) = (file.path().canonicalize().unwrap(), listener.local_addr().unwrap());
        let client = std::net::TcpStream::connect(address).unwrap();
        let own = Process::of(std::process::id()).unwrap();
        for files in [open_files(own.pid()).unwrap(), own.open_files().unwrap()] {
            assert!(files.contains(&path), "{files:?}");
        }
        for ports in [listening_ports(own.pid()).unwrap(), own.listening_ports().unwrap()] {
            assert!(ports.contains(&address.port()) && !ports.contains(&client.local_addr().unwrap().port()));
        }
        assert!(own.is_own() && own.program() == std::env::current_exe().and_then(|it| it.canonicalize()).ok());
    }
}
