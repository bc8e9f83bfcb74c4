//! CEL's `matches` takes RE2, and the `regex` crate reads a dialect of its own. What the two read
//! differently is rewritten, or else refused.

use regex_syntax::ast::parse::Parser;
use regex_syntax::ast::{
    self, Assertion, AssertionKind, Ast, ClassBracketed, ClassPerl, ClassPerlKind,
    ClassSetBinaryOp, ClassSetItem, ClassUnicode, ClassUnicodeKind, Flag, Flags, FlagsItemKind,
    HexLiteralKind, Literal, LiteralKind, Repetition, Span, Visitor,
};

use crate::fault::clip;

/// The names that RE2 takes in `\p{…}`, besides those of scripts.
const CATEGORIES: [&str; 36] = [
    "Any", "C", "Cc", "Cf", "Co", "L", "Ll", "Lm", "Lo", "Lt", "Lu", "M", "Mc", "Me", "Mn", "N",
    "Nd", "Nl", "No", "P", "Pc", "Pd", "Pe", "Pf", "Pi", "Po", "Ps", "S", "Sc", "Sk", "Sm", "So",
    "Z", "Zl", "Zp", "Zs",
];

/// The same pattern for the `regex` crate. An `Err` completes the sentence "It must be …".
pub(super) fn translate(source: &str) -> Result<String, String> {
    let Ok(parsed) = Parser::new().parse(source) else {
        // Compiling it gives the same error, in the words used for every pattern.
        return Ok(source.to_owned());
    };
    let translator = Translator {
        source,
        done: 0,
        translated: String::new(),
    };
    ast::visit(&parsed, translator)
}

struct Translator<'a> {
    source: &'a str,
    /// How many bytes of the source are in `translated`.
    done: usize,
    translated: String,
}

impl Visitor for Translator<'_> {
    type Output = String;
    type Err = String;

    fn finish(self) -> Result<String, String> {
        Ok(self.translated + &self.source[self.done..])
    }

    fn visit_pre(&mut self, node: &Ast) -> Result<(), String> {
        match node {
            Ast::Flags(set) => self.flags(&set.flags),
            Ast::Group(group) => group.flags().map_or(Ok(()), |flags| self.flags(flags)),
            Ast::Literal(literal) => self.literal(literal),
            Ast::Assertion(assertion) => self.assertion(assertion),
            Ast::ClassPerl(class) => {
                self.perl_class(class);
                Ok(())
            }
            Ast::ClassUnicode(class) => self.unicode_class(class),
            Ast::ClassBracketed(class) => self.bracketed_class(class),
            Ast::Repetition(repetition) => self.repetition(repetition),
            Ast::Empty(_) | Ast::Dot(_) | Ast::Alternation(_) | Ast::Concat(_) => Ok(()),
        }
    }

    fn visit_class_set_item_pre(&mut self, item: &ClassSetItem) -> Result<(), String> {
        match item {
            ClassSetItem::Literal(literal) => self.literal(literal),
            ClassSetItem::Range(range) => {
                self.literal(&range.start)?;
                self.literal(&range.end)
            }
            ClassSetItem::Perl(class) => {
                self.perl_class(class);
                Ok(())
            }
            ClassSetItem::Unicode(class) => self.unicode_class(class),
            ClassSetItem::Bracketed(inner) => {
                self.refuse(&inner.span, r"classes do not nest; write \[ for a bracket")
            }
            ClassSetItem::Empty(_) | ClassSetItem::Ascii(_) | ClassSetItem::Union(_) => Ok(()),
        }
    }

    fn visit_class_set_binary_op_pre(
        &mut self,
        operation: &ClassSetBinaryOp,
    ) -> Result<(), String> {
        self.refuse(&operation.span, "classes have no &&, -- or ~~")
    }
}

impl Translator<'_> {
    fn flags(&self, flags: &Flags) -> Result<(), String> {
        for item in &flags.items {
            if let FlagsItemKind::Flag(Flag::Unicode | Flag::CRLF | Flag::IgnoreWhitespace) =
                item.kind
            {
                return self.refuse(&item.span, "the flags are i, m, s and U");
            }
        }
        Ok(())
    }

    fn literal(&self, literal: &Literal) -> Result<(), String> {
        match &literal.kind {
            LiteralKind::HexFixed(kind) | LiteralKind::HexBrace(kind)
                if *kind != HexLiteralKind::X =>
            {
                self.refuse(&literal.span, r"write a code point as \x{20AC}")
            }
            _ => Ok(()),
        }
    }

    fn assertion(&mut self, assertion: &Assertion) -> Result<(), String> {
        match assertion.kind {
            AssertionKind::StartLine
            | AssertionKind::EndLine
            | AssertionKind::StartText
            | AssertionKind::EndText => {}
            AssertionKind::WordBoundary => self.replace(&assertion.span, r"(?-u:\b)"),
            AssertionKind::NotWordBoundary => self.replace(&assertion.span, r"(?-u:\B)"),
            _ => {
                let advice = r"write \b for a word's edge, and < or > with no backslash";
                return self.refuse(&assertion.span, advice);
            }
        }
        Ok(())
    }

    fn perl_class(&mut self, class: &ClassPerl) {
        let members = match class.kind {
            ClassPerlKind::Digit => "0-9",
            ClassPerlKind::Space => r"\t\n\f\r ",
            ClassPerlKind::Word => "0-9A-Za-z_",
        };
        self.replace_class(&class.span, members, class.negated);
    }

    fn unicode_class(&mut self, class: &ClassUnicode) -> Result<(), String> {
        let advice = r"name a category such as \p{Lu}, or a script such as \p{Greek}";
        let name = match &class.kind {
            ClassUnicodeKind::OneLetter(letter) => letter.to_string(),
            ClassUnicodeKind::Named(name) => name.clone(),
            ClassUnicodeKind::NamedValue { .. } => return self.refuse(&class.span, advice),
        };
        if !CATEGORIES.contains(&name.as_str()) && !is_script(&name) {
            return self.refuse(&class.span, advice);
        }
        // RE2 does not count unassigned code points among the "other" characters.
        if name == "C" {
            self.replace_class(&class.span, r"\p{Cc}\p{Cf}\p{Co}", class.negated);
        }
        Ok(())
    }

    /// RE2 reads `[--9]` and `[]-a]` as ranges, and the `regex` crate as three characters.
    fn bracketed_class(&self, class: &ClassBracketed) -> Result<(), String> {
        let written = self.written(&class.span);
        let opening = if class.negated { "[^" } else { "[" };
        let members = written.strip_prefix(opening).unwrap_or(written);
        if let [b'-' | b']', b'-', _, _, ..] = members.as_bytes() {
            return self.refuse(&class.span, "put a backslash before its first character");
        }
        Ok(())
    }

    fn repetition(&self, repetition: &Repetition) -> Result<(), String> {
        if let Ast::Repetition(_) = *repetition.ast {
            return self.refuse(&repetition.span, "put the inner repetition in a group");
        }
        // RE2 reads these as plain text.
        let operator = self.written(&repetition.op.span);
        let has_leading_zero = operator
            .split(['{', ',', '}'])
            .any(|count| count.len() > 1 && count.starts_with('0'));
        if has_leading_zero || operator.contains(char::is_whitespace) {
            return self.refuse(&repetition.op.span, "write a count as {2} or {2,5}");
        }
        Ok(())
    }

    /// The `regex` crate lets classes nest, so this also serves inside one.
    fn replace_class(&mut self, span: &Span, members: &str, is_negated: bool) {
        let negation = if is_negated { "^" } else { "" };
        self.replace(span, &format!("[{negation}{members}]"));
    }

    /// The parts of a pattern are visited from left to right.
    fn replace(&mut self, span: &Span, replacement: &str) {
        self.translated += &self.source[self.done..span.start.offset];
        self.translated += replacement;
        self.done = span.end.offset;
    }

    fn written(&self, span: &Span) -> &str {
        &self.source[span.start.offset..span.end.offset]
    }

    fn refuse(&self, span: &Span, advice: &str) -> Result<(), String> {
        let written = clip(self.written(span), 80);
        Err(format!(
            "a regular expression in RE2's syntax, without `{written}` ({advice})"
        ))
    }
}

fn is_script(name: &str) -> bool {
    regex_syntax::parse(&format!(r"\p{{Script={name}}}")).is_ok()
}
