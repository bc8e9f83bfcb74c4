//! Made-up prose that compresses and indexes about as English does: 20,000 words, of which a few
//! are very common and most are rare.

use std::sync::LazyLock;

const VOCABULARY: usize = 20_000;
const COMMONEST: &str = "the of and to a in is that for with on as it from by at this be are or \
    tea leaf cup water amber spring garden kettle steep harvest gentle smoke slowly";
const ONSETS: &str = "b br c ch cl d dr f fl g gr h j k l m n p pl pr r s sh sp st t th tr v w";
const VOWELS: &str = "a e i o u a e i o ea ai ou";
const ENDINGS: &str = "n r s t l d ng er ed ly nt ss m ck";

/// The commonest first.
static WORDS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let mut words: Vec<String> = COMMONEST.split(' ').map(str::to_owned).collect();
    let mut dice = Dice::new(0);
    while words.len() < VOCABULARY {
        let syllables = if words.len() < 300 { 1 } else { 2 };
        let mut word = String::new();
        for _ in 0..syllables {
            word += dice.one_of(ONSETS);
            word += dice.one_of(VOWELS);
        }
        words.push(word + dice.one_of(ENDINGS));
    }
    words
});

/// The same numbers for the same seed.
pub struct Dice(u64);

impl Dice {
    pub fn new(seed: usize) -> Self {
        Self((seed as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005);
        self.0 = self.0.wrapping_add(1);
        (self.0 >> 33) as usize % limit
    }

    fn one_of(&mut self, choices: &'static str) -> &'static str {
        let choices: Vec<&str> = choices.split(' ').collect();
        choices[self.below(choices.len())]
    }

    /// By Zipf's law: a word's share falls with its rank.
    pub fn word(&mut self) -> &'static str {
        let fraction = self.below(1 << 20) as f64 / f64::from(1 << 20);
        word((VOCABULARY as f64).powf(fraction) as usize - 1)
    }
}

/// The word of this rank, from 0 for the commonest.
pub fn word(rank: usize) -> &'static str {
    &WORDS[rank % VOCABULARY]
}

/// The same words for the same seed.
pub fn words(seed: usize, count: usize) -> String {
    let mut dice = Dice::new(seed);
    let words: Vec<&str> = (0..count).map(|_| dice.word()).collect();
    words.join(" ")
}
