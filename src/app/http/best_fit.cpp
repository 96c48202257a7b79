#include "app/http/best_fit.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

namespace hornbill::http {

namespace {

struct LookAlikes {
    char ascii;
    std::u16string_view characters;
};

// The best-fit mappings of Windows code page 1252 that give ASCII, less the full-width forms.
constexpr auto look_alikes = std::to_array<LookAlikes>({
    {' ', u"\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u3000"},
    {'!', u"ǃ"},
    {'"', u"ʺ\u030e"},
    {'%', u"\u066a"},
    {'\'', u"ʹʼˈ′"},
    {'(', u"⌠"},
    {')', u"⌡"},
    {'*', u"∗"},
    {'+', u"┌┐└┘├┼╒╓╔╕╖╗╘╙╚╛╜╝╪╫╬"},
    {'-', u"‐‑−─┬┴═╤╥╦╧╨╩"},
    {'/', u"⁄∕"},
    {'0', u"₀"},
    {'1', u"₁"},
    {'2', u"₂"},
    {'3', u"₃"},
    {'4', u"⁴₄"},
    {'5', u"⁵₅"},
    {'6', u"⁶₆"},
    {'7', u"⁷₇"},
    {'8', u"⁸₈∞"},
    {'9', u"₉"},
    {':', u"։∶"},
    {';', u"\u037e"},
    {'<', u"\u2329\u3008"},
    {'=', u"‗≡≤≥"},
    {'>', u"\u232a\u3009"},
    {'A', u"ĀĂĄǍǞ"},
    {'B', u"ℬ"},
    {'C', u"ĆĈĊČℂℭ"},
    {'D', u"Ď"},
    {'E', u"ĒĔĖĘĚℇℰ"},
    {'F', u"Φℱ"},
    {'G', u"ĜĞĠĢǤǦΓ"},
    {'H', u"ĤĦℋℌℍ"},
    {'I', u"ĨĪĬĮİƗǏℐℑ"},
    {'J', u"Ĵ"},
    {'K', u"ĶǨ\u212a"},
    {'L', u"ĹĻĽŁℒ"},
    {'M', u"ℳ"},
    {'N', u"ŃŅŇℕ"},
    {'O', u"ŌŎŐƟƠǑǪǬΩ"},
    {'P', u"₧℘ℙ"},
    {'Q', u"ℚ"},
    {'R', u"ŔŖŘℛℜℝ"},
    {'S', u"ŚŜŞΣ"},
    {'T', u"ŢŤŦƮΘ"},
    {'U', u"ŨŪŬŮŰŲƯǓǕǗǙǛ"},
    {'W', u"Ŵ"},
    {'Y', u"Ŷ"},
    {'Z', u"ŹŻℤℨ"},
    {'[', u"\u301a"},
    {'\\', u"∖"},
    {']', u"\u301b"},
    {'^', u"˄\u0302⌃"},
    {'_', u"ˍ\u0331\u0332▄"},
    {'`', u"ˋ\u0300‵"},
    {'a', u"āăąǎǟα"},
    {'b', u"ƀ"},
    {'c', u"ćĉċč"},
    {'d', u"ďđδ"},
    {'e', u"ēĕėęěε℮ℯ"},
    {'f', u"φ"},
    {'g', u"ĝğġģǥǧɡℊ"},
    {'h', u"ĥħһℎ"},
    {'i', u"ĩīĭįıǐ"},
    {'j', u"ĵǰ"},
    {'k', u"ķǩ"},
    {'l', u"ĺļľłƚℓ"},
    {'n', u"ńņňⁿ∩"},
    {'o', u"ōŏőơǒǫǭℴ"},
    {'p', u"π"},
    {'r', u"ŕŗř"},
    {'s', u"śŝşσ"},
    {'t', u"ţťŧƫτ"},
    {'u', u"ũūŭůűųưǔǖǘǚǜ"},
    {'v', u"√"},
    {'w', u"ŵ"},
    {'y', u"ŷ"},
    {'z', u"żƶ"},
    {'|', u"ǀ∣❘"},
    {'~', u"\u0303∼"},
});

constexpr std::size_t count_look_alikes() {
    std::size_t count = 0;
    for (const LookAlikes& row : look_alikes) count += row.characters.size();
    return count;
}

using Fit = std::pair<char32_t, char>;

constexpr auto sorted_fits = [] {
    std::array<Fit, count_look_alikes()> fits{};
    std::size_t filled = 0;
    for (const LookAlikes& row : look_alikes)
        for (const char16_t character : row.characters) fits[filled++] = {character, row.ascii};
    std::ranges::sort(fits);
    return fits;
}();

}  // namespace

char best_fit(char32_t character, char replacement) {
    if (character <= 0xff) return static_cast<char>(character);
    if (character >= 0xff01 && character <= 0xff5e)  // full-width forms, in ASCII's order
        return static_cast<char>(character - 0xff01 + U'!');
    const auto* const fit = std::ranges::lower_bound(sorted_fits, character, {}, &Fit::first);
    return fit != sorted_fits.end() && fit->first == character ? fit->second : replacement;
}

}  // namespace hornbill::http
