import PairSafeCrypto
import TestSupport
import Testing

struct GuessabilityTests {
    @Test(arguments: [
        "a", "hunter2", "éèêëēėę", "aaaaaaaaaaaa", "abcabcabcabc", "19840612", "123456789012", "ABCDEFGHIJ",
        "poiuytrewq",
        "Password123!", "P@ssw0rd", "i love you", "1q2w3e4r", "passwordpassword",
    ])
    func aVeryWeakPassphraseIsFound(_ text: String) {
        #expect(Guessability.isWeak(passphrase: Secret(Array(text.utf8))))
    }

    @Test(arguments: ["open sesame", "café au lait", "kT9$wq2z", "床前明月光疑是地上霜", "830275916402", "my secret garden"])
    func anOrdinaryPassphrasePasses(_ text: String) {
        #expect(!Guessability.isWeak(passphrase: Secret(Array(text.utf8))))
    }

    @Test(arguments: [
        "000000", "123456", "654321", "890123", "135791", "121212", "407407", "112233", "111222", "123321",
    ])
    func aRunOrARepeatIsNoPIN(_ text: String) { #expect(Guessability.isWeak(pin: Secret(Array(text.utf8)))) }

    @Test(arguments: ["480291", "007315", "123457"])
    func anOrdinaryPINPasses(_ text: String) { #expect(!Guessability.isWeak(pin: Secret(Array(text.utf8)))) }
}
