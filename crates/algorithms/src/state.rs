//! Names for the numbers that a rule keeps.

/// Gives the numbers of a rule's state names. The struct lists them in the order in which they are stored.
///
/// ```
/// difflab_algorithms::named_state! {
///     struct State {
///         /// The step size, which changes as the node learns.
///         step_size,
///         last_error,
///     }
/// }
///
/// // In `Rule::state`:
/// let mut numbers = State { step_size: 0.1, last_error: 0.0 }.to_vec();
/// // In the rule's methods, with `node.state` for the numbers:
/// let state = State::of(&mut numbers);
/// *state.step_size *= 0.5;
/// assert_eq!(State::read(&numbers).step_size, 0.05);
/// ```
#[macro_export]
macro_rules! named_state {
    ($(#[$about:meta])* $visibility:vis struct $name:ident { $($(#[$about_field:meta])* $field:ident),+ $(,)? }) => {
        $(#[$about])*
        #[allow(dead_code)]
        $visibility struct $name<T> {
            $($(#[$about_field])* pub $field: T),+
        }

        #[allow(dead_code)]
        impl $name<f64> {
            /// The names in order.
            pub const NAMES: &[&str] = &[$(stringify!($field)),+];
            /// How many numbers it has.
            pub const LENGTH: usize = Self::NAMES.len();

            /// The numbers in order.
            pub fn to_vec(&self) -> Vec<f64> {
                vec![$(self.$field),+]
            }
        }

        #[allow(dead_code)]
        impl<T: Copy> $name<T> {
            /// A copy of the first numbers, by name.
            #[inline(always)]
            pub fn read(numbers: &[T]) -> Self {
                let [$($field),+, ..] = *numbers else { panic!("the state is shorter than its names") };
                Self { $($field),+ }
            }

            /// The first numbers by name, to change them.
            #[inline(always)]
            pub fn of(numbers: &mut [T]) -> $name<&mut T> {
                let [$($field),+, ..] = numbers else { panic!("the state is shorter than its names") };
                $name { $($field),+ }
            }
        }
    };
}
