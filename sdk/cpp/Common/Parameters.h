// Named parameters, which you can set from the command line and tune with `botfield sweep`.
#ifndef BOTFIELD_PARAMETERS_H
#define BOTFIELD_PARAMETERS_H

#include <cstdlib>
#include <cstring>
#include <limits>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace GameWorld {
namespace Detail {

// Returns the value that the command gave to a parameter, or an empty text.
inline std::string GivenValue(const char* name) {
    static const char* const all = std::getenv("BOTFIELD_PARAMETERS");
    const std::size_t length = std::strlen(name);
    for (const char* item = all; item && *item;) {
        const char* end = item + std::strcspn(item, ",");
        if (std::strncmp(item, name, length) == 0 && item[length] == '=') return {item + length + 1, end};
        item = *end ? end + 1 : end;
    }
    return {};
}

}  // namespace Detail

namespace Strategy {

/// A value that you can change without editing the file: `const double Gain = Parameter("gain", 0.8);`
///
/// It is `defaultValue`, unless the command sets it, as in `botfield sim mine.cpp:gain=0.5 hunter`.
/// Write the name in quotes. The default may be a number, true or false. A whole number such as 1
/// allows only whole numbers, so write 1.0 to allow fractions. A contest always plays the default.
template <class Value, class = std::enable_if_t<std::is_arithmetic<Value>::value>>
Value Parameter(const char* name, Value defaultValue) {
    const std::string text = Detail::GivenValue(name);
    if (text.empty()) return defaultValue;
    if constexpr (std::is_same<Value, bool>::value) {
        if (text == "true" || text == "false") return text == "true";
    } else {
        char* end = nullptr;
        const double number = std::strtod(text.c_str(), &end);
        const bool fits = number >= static_cast<double>(std::numeric_limits<Value>::lowest()) &&
                          number < static_cast<double>(std::numeric_limits<Value>::max()) + 1;
        if (!*end && fits && (std::is_floating_point<Value>::value || static_cast<double>(static_cast<Value>(number)) == number)) {
            return static_cast<Value>(number);
        }
    }
    throw std::invalid_argument("the parameter `" + std::string(name) + "` can't be " + text + ": give a value like its default");
}

/// A word that you can change without editing the file: `Parameter("tactic", "near") == "far"`.
inline std::string Parameter(const char* name, const std::string& defaultValue) {
    const std::string text = Detail::GivenValue(name);
    return text.empty() ? defaultValue : text;
}

}  // namespace Strategy

namespace General { using Strategy::Parameter; }
namespace Pool { using Strategy::Parameter; }
namespace RoboMaster { using Strategy::Parameter; }

}  // namespace GameWorld

#endif
