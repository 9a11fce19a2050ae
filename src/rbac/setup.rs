//! What every account holds in each install mode.

use super::{Access, Install};
use crate::olm::{Bundle, Mode};

pub struct Setup<'a> {
    pub install: Install<'a>,
    pub accounts: Vec<Access<'a>>,
}

impl<'a> Setup<'a> {
    /// One for each supported mode, narrowest first, and never none.
    pub fn each(bundle: &'a Bundle<'a>) -> Vec<Self> {
        let modes = bundle
            .modes
            .iter()
            .copied()
            .map(Some)
            .chain(bundle.modes.is_empty().then_some(None));
        modes.map(|mode| Self::new(bundle, mode)).collect()
    }

    pub fn new(bundle: &'a Bundle<'a>, mode: Option<Mode>) -> Self {
        let install = Install::new(mode, Install::ANY_NAMESPACE);
        let accounts = bundle
            .accounts()
            .into_iter()
            .map(|account| Access::intended(bundle, &install, account))
            .collect();
        Self { install, accounts }
    }

    pub fn access(&self, account: &str) -> Option<&Access<'a>> {
        self.accounts
            .iter()
            .find(|access| access.account == account)
    }

    pub fn is_namespaced(&self) -> bool {
        self.install.mode != Some(Mode::All)
    }
}
