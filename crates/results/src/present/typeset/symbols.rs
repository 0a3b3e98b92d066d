//! What LaTeX, with amssymb, calls each character.

/// Greek letters from α and from Α, as LaTeX's mathematics writes them.
#[rustfmt::skip]
pub const GREEK: [[&str; 25]; 2] = [
    [r"\alpha", r"\beta", r"\gamma", r"\delta", r"\varepsilon", r"\zeta", r"\eta", r"\theta", r"\iota", r"\kappa",
     r"\lambda", r"\mu", r"\nu", r"\xi", "o", r"\pi", r"\rho", r"\varsigma", r"\sigma", r"\tau", r"\upsilon", r"\varphi",
     r"\chi", r"\psi", r"\omega"],
    [r"\mathrm{A}", r"\mathrm{B}", r"\Gamma", r"\Delta", r"\mathrm{E}", r"\mathrm{Z}", r"\mathrm{H}", r"\Theta",
     r"\mathrm{I}", r"\mathrm{K}", r"\Lambda", r"\mathrm{M}", r"\mathrm{N}", r"\Xi", r"\mathrm{O}", r"\Pi", r"\mathrm{P}",
     r"\Sigma", r"\Sigma", r"\mathrm{T}", r"\Upsilon", r"\Phi", r"\mathrm{X}", r"\Psi", r"\Omega"],
];

/// Characters that are set in mathematics.
#[rustfmt::skip]
pub const MATHEMATICS: &[(char, &str)] = &[
    ('<', "<"), ('>', ">"), ('|', "|"), ('−', "-"), ('±', r"\pm"), ('∓', r"\mp"), ('×', r"\times"), ('÷', r"\div"),
    ('·', r"\cdot"), ('⋅', r"\cdot"), ('∙', r"\bullet"), ('∗', r"\ast"), ('∘', r"\circ"), ('⋆', r"\star"), ('∕', "/"),
    ('∖', r"\setminus"), ('∶', ":"), ('°', r"{}^\circ"), ('′', r"{}^\prime"), ('¬', r"\neg"), ('µ', r"\mu"),
    ('ϵ', r"\epsilon"), ('ϑ', r"\vartheta"), ('ϕ', r"\phi"), ('ϖ', r"\varpi"), ('ϱ', r"\varrho"), ('ϰ', r"\varkappa"),
    ('ϝ', r"\digamma"), ('∆', r"\Delta"), ('ℓ', r"\ell"), ('ℏ', r"\hbar"), ('ℜ', r"\Re"), ('ℑ', r"\Im"),
    ('℘', r"\wp"), ('ℵ', r"\aleph"), ('𝜖', r"\epsilon"), ('𝜗', r"\vartheta"), ('𝜙', r"\phi"), ('𝜚', r"\varrho"),
    ('𝜛', r"\varpi"), ('𝜘', r"\varkappa"), ('∞', r"\infty"), ('∂', r"\partial"), ('∇', r"\nabla"), ('√', r"\surd"),
    ('∑', r"\sum"), ('∏', r"\prod"), ('∐', r"\coprod"), ('∫', r"\int"), ('∮', r"\oint"), ('∀', r"\forall"),
    ('∃', r"\exists"), ('∄', r"\nexists"), ('∅', r"\emptyset"), ('⌀', r"\varnothing"), ('∁', r"\complement"),
    ('≤', r"\leq"), ('≥', r"\geq"), ('⩽', r"\leqslant"), ('⩾', r"\geqslant"), ('≦', r"\leqq"), ('≧', r"\geqq"),
    ('≪', r"\ll"), ('≫', r"\gg"), ('≲', r"\lesssim"), ('≳', r"\gtrsim"), ('≶', r"\lessgtr"), ('≷', r"\gtrless"),
    ('≺', r"\prec"), ('≻', r"\succ"), ('⪯', r"\preceq"), ('⪰', r"\succeq"), ('≼', r"\preccurlyeq"),
    ('≽', r"\succcurlyeq"), ('≠', r"\neq"), ('≈', r"\approx"), ('∼', r"\sim"), ('≃', r"\simeq"), ('≅', r"\cong"),
    ('≡', r"\equiv"), ('≍', r"\asymp"), ('≐', r"\doteq"), ('≜', r"\triangleq"), ('≔', ":="), ('∝', r"\propto"),
    ('∈', r"\in"), ('∉', r"\notin"), ('∋', r"\ni"), ('⊂', r"\subset"), ('⊃', r"\supset"), ('⊆', r"\subseteq"),
    ('⊇', r"\supseteq"), ('⊊', r"\subsetneq"), ('⊋', r"\supsetneq"), ('∪', r"\cup"), ('∩', r"\cap"),
    ('⋃', r"\bigcup"), ('⋂', r"\bigcap"), ('⊔', r"\sqcup"), ('⊓', r"\sqcap"), ('∧', r"\wedge"), ('∨', r"\vee"),
    ('⊕', r"\oplus"), ('⊖', r"\ominus"), ('⊗', r"\otimes"), ('⊘', r"\oslash"), ('⊙', r"\odot"), ('⊛', r"\circledast"),
    ('⊞', r"\boxplus"), ('⊠', r"\boxtimes"), ('⊤', r"\top"), ('⊥', r"\bot"), ('⟂', r"\perp"), ('⊺', r"\intercal"),
    ('⊢', r"\vdash"), ('⊣', r"\dashv"), ('⊨', r"\models"), ('∣', r"\mid"), ('∥', r"\|"), ('‖', r"\|"),
    ('∠', r"\angle"), ('∴', r"\therefore"), ('∵', r"\because"), ('⟨', r"\langle"), ('⟩', r"\rangle"),
    ('〈', r"\langle"), ('〉', r"\rangle"), ('⌈', r"\lceil"), ('⌉', r"\rceil"), ('⌊', r"\lfloor"), ('⌋', r"\rfloor"),
    ('⋯', r"\cdots"), ('⋮', r"\vdots"), ('⋱', r"\ddots"), ('→', r"\to"), ('←', r"\leftarrow"), ('↑', r"\uparrow"),
    ('↓', r"\downarrow"), ('↔', r"\leftrightarrow"), ('↕', r"\updownarrow"), ('↗', r"\nearrow"), ('↘', r"\searrow"),
    ('↙', r"\swarrow"), ('↖', r"\nwarrow"), ('↦', r"\mapsto"), ('↪', r"\hookrightarrow"), ('⇒', r"\Rightarrow"),
    ('⇐', r"\Leftarrow"), ('⇔', r"\Leftrightarrow"), ('⇑', r"\Uparrow"), ('⇓', r"\Downarrow"),
    ('⇄', r"\rightleftarrows"), ('⇌', r"\rightleftharpoons"), ('⇝', r"\rightsquigarrow"), ('⟶', r"\longrightarrow"),
    ('⟵', r"\longleftarrow"), ('⟷', r"\longleftrightarrow"), ('⟹', r"\Longrightarrow"), ('⟸', r"\Longleftarrow"),
    ('⟺', r"\Longleftrightarrow"), ('□', r"\square"), ('■', r"\blacksquare"), ('△', r"\triangle"),
    ('▲', r"\blacktriangle"), ('▽', r"\triangledown"), ('▼', r"\blacktriangledown"), ('◁', r"\triangleleft"),
    ('▷', r"\triangleright"), ('◀', r"\blacktriangleleft"), ('▶', r"\blacktriangleright"), ('○', r"\bigcirc"),
    ('●', r"\bullet"), ('◇', r"\lozenge"), ('◊', r"\lozenge"), ('◆', r"\blacklozenge"), ('⋄', r"\diamond"),
    ('★', r"\bigstar"), ('✓', r"\checkmark"), ('✔', r"\checkmark"), ('♠', r"\spadesuit"), ('♣', r"\clubsuit"),
    ('♡', r"\heartsuit"), ('♢', r"\diamondsuit"), ('♭', r"\flat"), ('♮', r"\natural"), ('♯', r"\sharp"),
];

/// Characters that every font encoding has a command for.
#[rustfmt::skip]
pub const TEXT: &[(char, &str)] = &[
    ('\\', r"\textbackslash"), ('~', r"\textasciitilde"), ('^', r"\textasciicircum"), ('`', r"\`{}"), ('ß', r"\ss"),
    ('ẞ', r"\SS"), ('æ', r"\ae"), ('Æ', r"\AE"), ('œ', r"\oe"), ('Œ', r"\OE"), ('ø', r"\o"), ('Ø', r"\O"),
    ('ł', r"\l"), ('Ł', r"\L"), ('ı', r"\i"), ('ȷ', r"\j"), ('¡', r"\textexclamdown"), ('¿', r"\textquestiondown"),
    ('‐', "-"), ('‑', "-"), ('‒', r"\textendash"), ('–', r"\textendash"), ('—', r"\textemdash"),
    ('―', r"\textemdash"), ('‘', r"\textquoteleft"), ('’', r"\textquoteright"), ('ʼ', r"\textquoteright"),
    ('“', r"\textquotedblleft"), ('”', r"\textquotedblright"), ('…', r"\dots"), ('¸', r"\c{}"), ('ˆ', r"\^{}"),
    ('˜', r"\~{}"), ('˙', r"\.{}"),
];

/// Characters that the default font encoding lacks, and T1 has.
#[rustfmt::skip]
pub const T1_ONLY: &[(char, &str)] = &[
    ('ð', r"\dh"), ('Ð', r"\DH"), ('þ', r"\th"), ('Þ', r"\TH"), ('đ', r"\dj"), ('Đ', r"\DJ"), ('ŋ', r"\ng"),
    ('Ŋ', r"\NG"), ('«', r"\guillemotleft"), ('»', r"\guillemotright"), ('‹', r"\guilsinglleft"),
    ('›', r"\guilsinglright"), ('‚', r"\quotesinglbase"), ('„', r"\quotedblbase"), ('␣', r"\textvisiblespace"),
];

/// Characters that LaTeX reads as they are, and takes from its text companion fonts.
pub const COMPANION: &str = "¢£¤¥¦§¨©ª®¯´¶º¼½¾ƒˇ˘˝฿†‡•‰‱※‽⁄⁎⁒₡₤₦₩₫€₱℃№℗℞℠™℧℮␢◦◯♪";

pub const SUBSCRIPTS: &str = "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓᵦᵧᵨᵩᵪ";
pub const SUPERSCRIPTS: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᴬᴮᴰᴱᴳᴴᴵᴶᴷᴸᴹᴺᴼᴾᴿᵀᵁⱽᵂᵝᵞᵟᶿᵠᵡ";

/// Combining marks above or across a character, with their commands in text and in mathematics.
pub const ACCENTS: &[(char, Option<&str>, Option<&str>)] = &[
    ('\u{300}', Some(r"\`"), Some(r"\grave")),
    ('\u{301}', Some(r"\'"), Some(r"\acute")),
    ('\u{302}', Some(r"\^"), Some(r"\hat")),
    ('\u{303}', Some(r"\~"), Some(r"\tilde")),
    ('\u{304}', Some(r"\="), Some(r"\bar")),
    ('\u{305}', None, Some(r"\overline")),
    ('\u{306}', Some(r"\u"), Some(r"\breve")),
    ('\u{307}', Some(r"\."), Some(r"\dot")),
    ('\u{308}', Some("\\\""), Some(r"\ddot")),
    ('\u{30a}', Some(r"\r"), Some(r"\mathring")),
    ('\u{30b}', Some(r"\H"), None),
    ('\u{30c}', Some(r"\v"), Some(r"\check")),
    ('\u{338}', None, Some(r"\not\mathrel")),
    ('\u{20d7}', None, Some(r"\vec")),
];

/// Combining marks below a character.
pub const ACCENTS_BELOW: &[(char, &str)] = &[
    ('\u{323}', r"\d"),
    ('\u{326}', r"\textcommabelow"),
    ('\u{327}', r"\c"),
    ('\u{328}', r"\UseTextAccent{T1}\k"),
    ('\u{331}', r"\b"),
    ('\u{332}', r"\underline"),
];
