package poison

import (
	"strings"
	"unicode"
)

// Each Cyrillic, Greek, Armenian or odd Latin letter of lookAlikes passes for the letter of latinLetters at its place.
const (
	lookAlikes   = "аеорсухіјѕԁһԛԝӏкАВЕКМНОРСТХІЈЅУαονρτυικΑΒΕΖΗΙΚΜΝΟΡΤΥΧօսհոıɡɑ"
	latinLetters = "aeopcyxijsdhqwlkABEKMHOPCTXIJSYaovptuikABEZHIKMNOPTYXouhniga"
)

func asLatin(c rune) rune {
	if c <= unicode.MaxASCII {
		return c
	}
	place := 0
	for _, alike := range lookAlikes {
		if alike == c {
			return rune(latinLetters[place])
		}
		place++
	}
	return c
}

// NameParts splits a name into its words, in lower case.
func NameParts(name string) (parts []string) {
	for field := range strings.FieldsFuncSeq(name, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }) {
		start := 0
		for i := 1; i < len(field); i++ {
			if isUpper(field[i]) && isLower(field[i-1]) {
				parts, start = append(parts, strings.ToLower(field[start:i])), i
			}
		}
		parts = append(parts, strings.ToLower(field[start:]))
	}
	return parts
}

var sameShape = strings.NewReplacer("0", "o", "1", "l", "i", "l", "rn", "m", "vv", "w")

// Skeleton is the same for names that a reader would take for each other.
func Skeleton(name string) string {
	return sameShape.Replace(fold(strings.Map(func(c rune) rune {
		if isUnseen(c) {
			return -1
		}
		return c
	}, name)))
}

// Disguise returns a letter by which a name passes for a Latin one that it is not, if it has one. A name that is
// honestly in another script, or that joins Latin words to words of another script, has none.
func Disguise(name string) (letter rune, found bool) {
	passesWhole := isASCII(fold(name))
	for word := range strings.FieldsFuncSeq(name, func(c rune) bool { return !isLetter(c) }) {
		hasLatin := strings.ContainsFunc(word, func(c rune) bool { return unicode.Is(unicode.Latin, c) })
		for _, c := range word {
			const firstRestyled = 0x2100 // letterlike symbols, then full-width and mathematical letters
			alike := unicode.In(c, unicode.Cyrillic, unicode.Greek, unicode.Armenian, unicode.Cherokee)
			if alike && (hasLatin || passesWhole) || c >= firstRestyled && isASCII(fold(string(c))) {
				return c, true
			}
		}
	}
	return 0, false
}
