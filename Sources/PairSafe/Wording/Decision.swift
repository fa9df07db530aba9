/// A question that both people must answer with yes, and the failure if either does not.
struct Decision {
    static let words: Decision = Decision(
        question: Question(.words, "Do they match?"),
        refusal: PairSafeError(
            .refused, "words-differ",
            "The words were not confirmed on both screens. Nothing was changed. If they differed, someone else "
                + "answered: try again, on another network if it keeps happening."))

    static let wordsFromAfar: Decision = Decision(
        question: Question(.words, words.question.text, isUnforeseen: true), refusal: words.refusal)

    let question: Question
    let refusal: PairSafeError
}
