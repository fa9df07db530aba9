import PairSafe
import Testing

@testable import PairSafeCommand

private let own: Query = Query(topic: "remove", text: "Remove?")
private let request: Query = Query(topic: "export", text: "Allow?", isPartnersRequest: true)
private let menu: Query = Query(topic: "safe", text: "Which?", form: .choice(["holiday", "ls", "tax"]))
private let code: Query = Query(topic: "code", text: "Code?", form: .code)
private let name: Query = Query(topic: "destroy", text: "Name?", form: .line)

private func script(_ lines: [String]) -> ScriptInput {
    var input = ScriptInput()
    for line in lines { _ = input.receive(bytes(line)) }
    return input
}

@Suite struct ScriptInputTests {
    @Test(arguments: ["import", "copy", "backup"]) func aSafeThatIsNamedLikeALaterCommandIsStillChosenByName(
        name: String
    ) {
        var input = script([name])
        let menu = Query(topic: "safe", text: "Which?", form: .choice(["holiday", name]))
        #expect(input.ask(menu).effects == [.answer(id: 1, .choice(1))])
    }

    @Test func anUnforeseenQuestionTakesNoNumberAndNoAnswerOfAnother() {
        var input = script(["yes 1", "yes"])
        let asked = input.ask(Query(topic: "words", text: "Do they match?", isUnforeseen: true))
        #expect(asked.id == 1_000_001 && asked.effects == [])
        #expect(input.receive(bytes("no 1000001")) == [.answer(id: 1_000_001, .no)])
        #expect(input.ask(own).effects + input.ask(own).effects == [.answer(id: 1, .yes), .answer(id: 2, .yes)])
    }

    @Test(arguments: [
        (own, ["Yes"], Answer.yes), (own, [" n \r"], .no), (own, ["ls", "Y 1"], .yes), (own, ["yes", "no 1"], .yes),
        (request, ["yes", "no 1"], .no), (request, ["no", "yes 2", "yes 1"], .yes),
        (menu, ["ls", "yes", "tax"], .choice(2)), (menu, ["9", "2"], .choice(1)), (menu, ["no"], .no),
        (code, ["sync", "# a note", "yes", "012 345"], .text("012 345")),
        (name, ["", "lock"], .text("lock")), (name, ["yes"], .text("yes")),
    ])
    func aLineAnswersAnOpenQuestion(query: Query, lines: [String], answer: Answer) {
        var input = ScriptInput()
        #expect(input.ask(query).effects == [])
        let effects = lines.flatMap { input.receive(bytes($0)) }
        #expect(effects.first == .answer(id: 1, answer))
    }

    @Test(arguments: [
        (own, ["ls", "yes"], Answer.yes), (own, ["yes", "no 1"], .no), (request, ["yes", "no 1"], .no),
        (menu, ["ls", "tax", "no"], .choice(2)), (menu, ["no", "tax"], .no), (code, ["123456"], .text("123456")),
    ])
    func aLineIsHeldForItsQuestion(query: Query, lines: [String], answer: Answer) {
        var input = script(lines)
        #expect(input.ask(query).effects == [.answer(id: 1, answer)])
    }

    @Test func aBareYesPassesOverThePartnersRequest() {
        var input = script(["yes", "no"])
        #expect(input.ask(request).effects == [])
        #expect(input.ask(own).effects == [.answer(id: 2, .yes)])
        #expect(input.ask(own).effects == [.answer(id: 3, .no)])
        #expect(input.end() == [.answer(id: 1, .undecided)])
    }

    @Test func aYesInAdvanceNeverAnswersThePartner() {
        var input = script(["yes 1"])
        #expect(input.ask(request).effects == [])
        #expect(input.receive(bytes("yes 1")) == [.answer(id: 1, .yes)])
    }

    @Test func afterTheEndOnlyHeldAnswersSayYes() {
        var input = script(["yes 2"])
        _ = input.end()
        #expect(
            (1...3).flatMap { _ in input.ask(own).effects } == [
                .answer(id: 1, .undecided), .answer(id: 2, .yes), .answer(id: 3, .undecided),
            ])
    }

    @Test func aWithdrawnQuestionTakesNoAnswer() {
        var input = ScriptInput()
        input.withdraw(input.ask(own).id)
        #expect(input.receive(bytes("yes 1")) == [.misfit(id: 1)])
        #expect(input.ask(own).effects == [])
    }

    @Test func yesDoesNotChooseFromAMenu() {
        var input = script(["yes 1"])
        #expect(input.ask(menu).effects == [.misfit(id: 1)])
    }

    @Test func commandsKeepTheirOrderAndAnswersAreNotAmongThem() {
        var input = script(["\u{feff}add a\r", "yes", "", "# a note", "tax", "no 7", "ls", "yes please"])
        _ = input.ask(menu)
        #expect(input.nextCommand() == bytes("add a"))
        #expect(input.unrunCommands == ["ls", "yes please"].map(bytes))
    }
}
