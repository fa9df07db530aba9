/// Completions for bash and zsh, which share their reading of the line and differ in how they make an offer.
enum BourneCompletions {
    /// Needs nothing from the package bash-completion.
    static var bash: String {
        """
        # Completions for bash, printed by "pairsafe completions bash".

        \(offers(bashAction))

        \(reader)

        _pairsafe() {
            local typed=$2 line=${COMP_LINE:0:COMP_POINT} word words=()
            # bash also splits at = and :, so what no blank parts is joined again.
            for word in "${COMP_WORDS[@]:0:COMP_CWORD+1}"; do
                if [[ ${#words[@]} == 0 || $line == [[:space:]]* ]]; then words+=("$word"); else words[-1]+=$word; fi
                line=${line#*"$word"}
            done
            COMPREPLY=()
            _pairsafe_read "${words[-1]}" "${words[@]:1:${#words[@]}-2}"
        }

        _pairsafe_words() {
            mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -P "${2-}" -W "$1" -- "${typed#"${2-}"}")
        }

        complete -F _pairsafe pairsafe
        """
    }

    static var zsh: String {
        """
        #compdef pairsafe
        # Completions for zsh, printed by "pairsafe completions zsh".

        \(offers(zshAction))

        \(reader)

        _pairsafe() {
            local current=$PREFIX before=$compstate[nmatches]
            local -a choices
            compset -P 1 '--*='
            _pairsafe_read "$current" "${(@Q)words[2,CURRENT-1]}"
            (($#choices)) && _describe word choices
            ((compstate[nmatches] > before))
        }

        _pairsafe_words() { choices+=("$@") }

        # Loaded from fpath, this file is the body of _pairsafe; otherwise it is being sourced.
        if [[ $funcstack[1] == _pairsafe ]]; then _pairsafe "$@"; else compdef _pairsafe pairsafe; fi
        """
    }

    private static var reader: String {
        let valued = Option.allCases.filter { $0.value != .none }.map(\.spelling).joined(separator: " | ")
        let unfinished = Offer.unfinishedCommands.map(shellWord).joined(separator: " | ")
        return """
            # Takes the word at the cursor, then the words before it.
            _pairsafe_read() {
                local current=$1 command='' position=0 option='' options_ended='' word
                shift
                for word in "$@"; do
                    case $options_ended$word in
                    --) options_ended=yes ;;
                    \(valued)) option=$word ;;
                    -?*) option='' ;;
                    *)
                        case $option$command in
                        -*) option='' ;;
                        \(unfinished)) command=${command:+$command }$word ;;
                        *) position=$((position + 1)) ;;
                        esac
                        ;;
                    esac
                done
                case $options_ended$current in
                --*=*) _pairsafe_offer "${current%%=*}" ;;
                -*) _pairsafe_offer "options of $command"; _pairsafe_offer options ;;
                *) _pairsafe_offer "${option:-$command:$position}" ;;
                esac
            }
            """
    }

    private static func offers(_ action: (Offer) -> String?) -> String {
        func choices(_ options: [Option]) -> Offer {
            options.isEmpty ? .nothing : .one(of: options.map { ($0.spelling, $0.summary) })
        }
        var cases: [(pattern: String, offer: Offer)] = Offer.places.map {
            ($0.repeats ? shellWord("\($0.command):") + "*" : shellWord("\($0.command):\($0.position)"), $0.offer)
        }
        cases.append(("options", choices(Option.global)))
        cases += Command.allCases.map { (shellWord("options of " + $0.rawValue), choices($0.usage.options)) }
        cases += Option.allCases.compactMap { option in Offer(valueOf: option).map { (option.spelling, $0) } }
        let lines = cases.map { "    \($0.pattern)) \(action($0.offer) ?? ":") ;;" }
        return (["_pairsafe_offer() {", "    case $1 in"] + lines + ["    esac", "}"]).joined(separator: "\n")
    }

    private static func bashAction(_ offer: Offer) -> String? {
        func words(_ words: [String]) -> String { "_pairsafe_words " + shellWord(words.joined(separator: " ")) }
        return switch offer {
        case .nothing: nil
        case .files: "compopt -o default"
        case .folders: "compopt -o dirnames"
        case .interfaces: #"_pairsafe_words "$(command ls /sys/class/net 2>/dev/null)""#
        case .one(let choices): words(choices.map(\.word))
        case .list(let names): words(names) + #" "${typed%"${typed##*,}"}""#
        }
    }

    private static func zshAction(_ offer: Offer) -> String? {
        func described(_ choice: Offer.Choice) -> String {
            shellWord(choice.summary.isEmpty ? choice.word : "\(choice.word):\(choice.summary)")
        }
        return switch offer {
        case .nothing: nil
        case .files: "_files"
        case .folders: "_files -/"
        case .interfaces: "_net_interfaces"
        case .one(let choices): (["_pairsafe_words"] + choices.map(described)).joined(separator: " \\\n        ")
        case .list(let names): "_values -s , request " + names.map(shellWord).joined(separator: " ")
        }
    }
}
