#pragma once

#include <optional>
#include <string>
#include <vector>

#include "clwrap/impl/program/program_state.hpp"
#include "clwrap/impl/program/store.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

constexpr int binary_format_version = 1;

/// The devices and drivers that a stored record holds for.
inline void put_devices(std::string& key, const ContextState& context) {
    for (std::size_t i = 0; i < context.devices.size(); ++i) {
        const DeviceState& device = context.device(i);
        put_fields(key, {device.platform_name, InfoReader(device.platform).text(CL_PLATFORM_VERSION), device.vendor,
                         device.name, device.version, device.driver_version});
    }
}

/// The payload of a binary record: the binaries, the log, the signatures and the probed types.
inline std::string encode_program(const ProgramState& program, const std::vector<std::string>& binaries) {
    std::string payload;
    const auto put = [&](Pieces fields) { put_fields(payload, fields); };
    put({binaries.size()});
    for (const std::string& binary : binaries) put({binary});
    put({program.report->log, program.kernel_count()});
    for (std::size_t i = 0; i < program.kernel_count(); ++i) {
        const Signature& signature = program.entry(i).signature;
        put({program.entry(i).driver_name, signature.known ? 1 : 0, signature.parameters.size()});
        for (const Parameter& parameter : signature.parameters) {
            put({parameter.name, parameter.type, static_cast<int>(parameter.space), parameter.is_const ? 1 : 0,
                 parameter.access ? 1 + static_cast<int>(*parameter.access) : 0});
        }
    }
    put({program.types.size()});
    for (const ProbedType& type : program.types)
        put({type.name, static_cast<int>(type.element.scalar), type.element.width, type.element.size,
             type.is_sampler ? 1 : 0});
    return payload;
}

/// The reverse of encode_program(). The binaries point into `payload`.
inline bool decode_program(std::string_view payload, ProgramState& program,
                                       std::vector<std::string_view>& binaries) {
    FieldReader fields(payload);
    binaries = std::vector<std::string_view>(fields.count());
    for (std::string_view& binary : binaries) binary = fields.text();
    program.report = new BuildReport;
    program.report->log = parse_log(fields.text(), {}, program.report->diagnostics);
    for (std::size_t kernels = fields.count(); kernels > 0; --kernels) {
        KernelEntry& entry = program.add_entry(fields.text());
        entry.described = true;
        entry.signature.known = fields.number(1) == 1;
        entry.signature.parameters = std::vector<Parameter>(fields.count());
        for (Parameter& parameter : entry.signature.parameters) {
            parameter.name = fields.text();
            parameter.type = fields.text();
            parameter.space = static_cast<AddressSpace>(fields.number(3));
            parameter.is_const = fields.number(1) == 1;
            if (const std::size_t access = fields.number(3)) parameter.access = static_cast<Access>(access - 1);
        }
    }
    for (std::size_t types = fields.count(); types > 0; --types) {
        // A braced list is evaluated from left to right.
        program.types.push_back({std::string(fields.text()),
                                 {static_cast<Scalar>(fields.number(static_cast<std::size_t>(Scalar::untyped))),
                                  fields.number(16), fields.number(SIZE_MAX)},
                                 fields.number(1) == 1});
        if (program.types.back().element.size == 0) return false;
    }
    program.probed = true;
    return fields.ended_well();
}

/// The cache's part in one build. Whatever goes wrong here, the build goes on without it.
class BinaryCache {
public:
    BinaryCache(ContextState& context, const BuildSettings& settings, const Flattened& source,
                            const std::string& flags)
        : context_(context), limit_(settings.cache_limit), flags_(flags) {
        const std::string asked(environment("CLWRAP_CACHE"));
        if (asked.empty() ? !settings.cache : !environment_switch("CLWRAP_CACHE")) return;
        if (source.traits.has_hidden_inputs) {
            context.log.write(LogLevel::debug, {"not cached, because not all of the program's inputs can be seen"});
            return;
        }
        store_.emplace(!settings.cache_directory.empty() || has_word("1 on true yes", lowered(asked))
                           ? settings.cache_directory
                           : asked,
                       "binary", binary_format_version);
        if (!store_->usable())
            context.log.write(LogLevel::warning, {"not cached, because '", store_->folder(),
                                                  "' cannot be made, or is not private to this user"});
        put_devices(key_, context);
        put_fields(key_, {flags, settings.check_arguments ? 1 : 0, source.flat.text()});
    }

    /// A program with its handle, report, signatures and types; null on a miss.
    Ref<ProgramState> load() const {
        if (!store_) return {};
        std::string payload;
        std::vector<std::string_view> binaries;
        Ref<ProgramState> program = new ProgramState;
        if (!store_->load(key_, payload) || !decode_program(payload, *program, binaries) ||
            binaries.size() != context_.devices.size()) {
            context_.log.write(LogLevel::debug, {"cache miss: ", store_->path_of(key_)});
            return {};
        }
        DriverBuild build = build_binaries(context_, binaries, flags_);
        context_.log.write(
            LogLevel::debug,
            {build.code == CL_SUCCESS ? "cache hit: " : "the driver rejected the cache entry ", store_->path_of(key_)});
        program->handle = std::move(build.program);
        return build.code == CL_SUCCESS ? program : Ref<ProgramState>();
    }

    void save(ProgramState& program) const {
        if (!store_ || !store_->usable()) return;
        bool saved = false;
        ignore_exceptions([&] {
            program.describe_all();
            if (program.traits.check_arguments) program.probe();
            std::vector<std::string> binaries;
            // A probe may have failed by chance, and a stored failure would turn checks off for good.
            bool whole = !program.probe_failed && read_binaries(context_, program.handle.get(), binaries) == CL_SUCCESS;
            for (const std::string& binary : binaries) whole = whole && !binary.empty();
            saved = whole && store_->save(key_, encode_program(program, binaries), limit_);
        });
        context_.log.write(saved ? LogLevel::debug : LogLevel::warning,
                           {saved ? "cached as " : "could not be cached as ", store_->path_of(key_)});
    }

private:
    ContextState& context_;
    std::uint64_t limit_;
    const std::string& flags_;
    std::optional<Store> store_;
    std::string key_;
};

}  // namespace detail
CLWRAP_NAMESPACE_END
