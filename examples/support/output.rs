//! A file that is written whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf, is_separator};

/// Writes beside its path, so that what is there stays until [`finish`](Self::finish). Every error names the path.
pub struct Output {
    path: PathBuf,
    file: BufWriter<File>,
    /// A device or a pipe has none, and is written in place.
    draft: Option<Draft>,
}

struct Draft {
    path: PathBuf,
    /// The output's path, with its links followed.
    target: PathBuf,
}

impl Output {
    pub fn create(path: &Path) -> io::Result<Self> {
        Self::open(path).map_err(|error| named(path, error))
    }

    fn open(path: &Path) -> io::Result<Self> {
        let output = |file, draft| Self { path: path.into(), file: BufWriter::new(file), draft };
        let (target, permissions) = if path.is_file() {
            // Renaming would replace a file that may not be written.
            (path.canonicalize()?, Some(File::options().write(true).open(path)?.metadata()?.permissions()))
        } else if path.symlink_metadata().is_ok() || path.to_string_lossy().ends_with(is_separator) {
            return Ok(output(File::create(path)?, None));
        } else {
            (path.into(), None)
        };
        // Runs that share a folder each get a draft of their own.
        let mut attempt = 0u64;
        let output = loop {
            attempt += 1;
            let draft = target.with_added_extension(format!("{attempt}.partial"));
            match File::create_new(&draft) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                file => break output(file?, Some(Draft { path: draft, target })),
            }
        };
        permissions.map_or(Ok(()), |permissions| output.file.get_ref().set_permissions(permissions))?;
        Ok(output)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.flush()?;
        if let Some(Draft { path, target }) = &self.draft {
            let stored = self.file.get_ref().sync_all().and_then(|()| fs::rename(path, target));
            stored.map_err(|error| named(&self.path, error))?;
        }
        self.draft = None;
        Ok(())
    }

    /// Keeps what was written without replacing anything, and gives where it is.
    #[allow(dead_code, reason = "most examples have no use for half a file")]
    pub fn set_aside(mut self) -> io::Result<PathBuf> {
        self.flush()?;
        Ok(self.draft.take().map_or_else(|| self.path.clone(), |draft| draft.path))
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).map_err(|error| named(&self.path, error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush().map_err(|error| named(&self.path, error))
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        if let Some(draft) = &self.draft {
            // The error that ended the run is the one to report.
            let _ = fs::remove_file(&draft.path);
        }
    }
}

fn named(path: &Path, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}
