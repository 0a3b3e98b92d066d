//! A trait object cannot have a generic method. So a rule hands over its stage as `Any`, made for the instruction set
//! and layout that its [`Context`](super::context::Context) names, and the engine takes it back as that.

use std::any::Any;

pub(super) fn erase<T: 'static>(stage: T) -> Box<dyn Any> {
    Box::new(stage)
}

pub(crate) fn recover<T: 'static>(stage: Box<dyn Any>) -> T {
    *stage.downcast().expect("a batch and its stages use one instruction set")
}
