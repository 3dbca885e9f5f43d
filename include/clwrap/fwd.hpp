#pragma once

// Declares every public class, for headers that only name them. It includes no standard or OpenCL header.

#include "clwrap/detail/namespace.hpp"

CLWRAP_NAMESPACE_BEGIN

class ArgumentError;
class Binding;
class Block;
class BufferPool;
class BuildError;
class BuildOptions;
struct Candidate;
class CompiledSource;
class Context;
class ContextOptions;
class Device;
struct Diagnostic;
class Error;
class Event;
struct ImageFormat;
class ImageShape;
class Kernel;
class Launch;
class MemoryFlags;
class NoDeviceError;
class Order;
struct Parameter;
class Platform;
struct PoolStatistics;
struct Profile;
struct ProfileRow;
class Program;
class Queue;
class QueueOptions;
class Sampler;
class Selector;
struct Share;
struct Signature;
class Source;
class Transfer;
struct Trial;
struct Tuned;
class Tuner;
class UnsupportedError;
class UserEvent;

template <class T>
class Buffer;
template <class Object, class T, class State>
class BufferOrImage;
template <class Pixel>
class Image;
template <class Object>
class InfoQueries;
template <class T>
class Mapping;
template <class T>
class PinnedAllocator;
template <class T>
class PinnedVector;
template <class T>
class Result;
template <class T>
class SvmAllocator;
template <class T>
class SvmVector;
template <class T>
struct is_device_copyable;
template <class T>
class span;

enum class Access;
enum class Activity;
enum class AddressSpace;
enum class Addressing;
enum class Coordinates;
enum class DeviceType;
enum class Filter;
enum class ImageType;
enum class LogLevel;
enum class MapMode;
enum class Severity;
enum class Svm;

CLWRAP_NAMESPACE_END
