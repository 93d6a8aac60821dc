//! Tabs whose opener was killed before it had a handle, on hosts that go on listing an ended tab.

use super::store::Store;
use crate::{Context, ErrorKind, Registry, Result};

impl Registry {
    /// Closes the ended tabs that named themselves when nobody released them.
    #[doc(hidden)]
    pub async fn close_unclaimed(&self, context: &Context) -> Result<()> {
        let store = Store::of(context)?;
        for launch in store.launches()? {
            let Some((backend, id)) = launch.unclaimed() else { continue };
            let closed = self.close_if_ended(context, &backend, &id).await;
            // A host that cannot be asked is asked again next time.
            if closed.err().is_none_or(|error| matches!(error.kind(), ErrorKind::Gone | ErrorKind::InvalidInput)) {
                store.forget(&launch);
            }
        }
        Ok(())
    }
}
