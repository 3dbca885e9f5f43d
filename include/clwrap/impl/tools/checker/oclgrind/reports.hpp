#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

#include "clwrap/detail/sizes.hpp"
#include "clwrap/impl/base/list.hpp"
#include "clwrap/impl/base/text.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// The faults that a simulation shows. Correct kernels draw none of them.
enum class Simulated { none, assertion, overrun, divergence, race, unwritten, stray, image_read };

/// One message of Oclgrind's, of a kind that the checker uses.
struct OclgrindReport {
    enum class Kind {
        read,  // Outside every object.
        write,
        race,
        divergence,  // The work-items of a group do not all reach the same barrier.
        unwritten,   // A value that nothing wrote is stored in global memory, decides a branch, or is an address.
    };
    enum class Space { global_memory, local_memory, private_memory };

    /// A work-item, or a group as a whole, and where it is.
    struct Actor {
        bool is_item = false;
        std::size_t group = 0;  // Among those that were simulated.
        Triple local_id{};
        std::size_t line = 0;  // Of the whole text; 0 if it is not known.
    };

    Kind kind = Kind::read;
    Space space = Space::global_memory;
    std::uint64_t address = 0;  // 0 if it has none.
    std::size_t size = 0;       // Of an access; of a divergence, how many work-items reach the barrier, or 0.
    Actor actors[2];            // The second is the other side of a race, or of two different barriers.
    bool stores_vector = false;
    bool steers = false;  // An unwritten value decides a branch or is an address.
    std::string index;    // Of an access to an array whose length is known, such as "index 4 of 4".

    // What Simulation::run() makes of the address: the region or local argument, and the offset from its start.
    std::size_t region = npos, argument = npos;
    std::int64_t offset = 0;
    Simulated fault = Simulated::none;
    std::string places;  // Lines for a message, once a SimulatedSample has taken it.

    bool writes() const noexcept { return kind == Kind::write; }
    bool is_global_read() const noexcept { return kind == Kind::read && space == Space::global_memory; }
};

/// The number that follows the first `label` in `text`; 0 if there is none.
inline std::uint64_t number_after(std::string_view text, std::string_view label, int base = 10) {
    const std::size_t at = text.find(label);
    if (at == npos) return 0;
    return std::strtoull(std::string(leading_word(text.substr(at + label.size()))).c_str(), nullptr, base);
}

/// Reads the first line of a message. False if it is of another kind.
inline bool read_headline(std::string_view line, OclgrindReport& report) {
    using Kind = OclgrindReport::Kind;
    using Space = OclgrindReport::Space;
    report.space = contains(line, " local memory")     ? Space::local_memory
                   : contains(line, " private memory") ? Space::private_memory
                                                       : Space::global_memory;
    report.address = number_after(line, "address 0x", 16);
    report.size = static_cast<std::size_t>(number_after(line, "of size "));
    if (starts_with(line, "Invalid read of size")) return true;
    report.kind = starts_with(line, "Invalid write of size") ? Kind::write
                  : contains(line, " data race at ")         ? Kind::race
                  : contains(line, "detected (barrier)")     ? Kind::divergence
                                                             : Kind::unwritten;
    report.steers =
        starts_with(line, "Uninitialized address used") || starts_with(line, "Controlflow depends on uninit");
    return report.kind != Kind::unwritten || report.steers ||
           starts_with(line, "Uninitialized value written to global");
}

/// Reads an indented line of a message, which is about `actor`.
inline void read_detail(std::string_view line, OclgrindReport& report, OclgrindReport::Actor& actor) {
    if (starts_with(line, "At line ")) actor.line = static_cast<std::size_t>(number_after(line, "At line "));
    if (starts_with(line, "Only ")) report.size = static_cast<std::size_t>(number_after(line, "Only "));
    if (starts_with(line, "  store <")) report.stores_vector = true;
    // Oclgrind says the same of an argument of most built-ins. One that computes a real number steers nothing.
    const std::string_view start = line.substr(0, line.find('@'));
    if (contains(start, "call spir_func") && (contains(start, "float") || contains(start, "double")))
        report.steers = false;
    if (starts_with(line, " ")) return;  // An instruction, or the user's own text.
    if (starts_with(line, "Work-group: (")) actor.group = static_cast<std::size_t>(number_after(line, "("));
    if (contains(line, "Group(")) actor.group = static_cast<std::size_t>(number_after(line, "Group("));
    if (!contains(line, "Local(")) return;
    actor.is_item = true;
    line.remove_prefix(line.find("Local(") + 6);
    for (std::size_t& id : actor.local_id.at) id = static_cast<std::size_t>(number_after(take_until(line, ','), ""));
}

/// The messages in Oclgrind's log, in the order in which they arose.
inline List<OclgrindReport> read_reports(std::string_view log) {
    List<OclgrindReport> reports;
    OclgrindReport::Actor* actor = nullptr;  // Null within a message of another kind.
    while (!log.empty()) {
        const std::string_view line = take_until(log, '\n');
        if (starts_with(line, "\t")) {
            if (actor == nullptr) continue;
            if (starts_with(line, "\tSecond entity") || starts_with(line, "\tPrevious"))
                actor = reports.back().actors + 1;
            read_detail(line.substr(1), reports.back(), *actor);
        } else if (!line.empty()) {
            if (actor != nullptr && starts_with(line, "Index ("))
                reports.back().index =
                    join({"index ", line.substr(7, line.find(')') - 7), " of ", number_after(line, "array size (")});
            OclgrindReport report;
            actor = read_headline(line, report) ? reports.push_back(report).actors : nullptr;
        }
    }
    return reports;
}

}  // namespace detail
CLWRAP_IMPL_END
