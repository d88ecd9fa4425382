// The connection to the match.
enum FrameKind : std::uint32_t { Start = 1, Ready = 2, State = 3, Reply = 4 };
struct FrameHeader { std::uint32_t Length, Kind; };

[[noreturn]] void Quit(int status, const char* message) {
    std::fprintf(stderr, "%s\n", message);
    std::_Exit(status);
}

class Link {
public:
    explicit Link(const std::string& address) {
#ifdef _WIN32
        WSADATA data;
        WSAStartup(MAKEWORD(2, 2), &data);
#endif
        const std::size_t colon = address.rfind(':'), bracket = address[0] == '[';
        const std::string host = address.substr(bracket, colon - 2 * bracket);
        if (host == "fd") {  // A confined strategy inherits its socket.
            socket_ = std::atoi(address.c_str() + colon + 1);
            return;
        }
#ifdef BOTFIELD_PACKAGED  // It plays only on its own computer, and a static program can't look up names.
        sockaddr_in local{};
        local.sin_family = AF_INET;
        local.sin_port = htons(static_cast<std::uint16_t>(std::atoi(address.c_str() + colon + 1)));
        local.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
        socket_ = socket(AF_INET, SOCK_STREAM, 0);
        const bool found = host == "127.0.0.1" && connect(socket_, reinterpret_cast<sockaddr*>(&local), sizeof local) == 0;
#else
        addrinfo wanted{}, *found = nullptr;
        wanted.ai_socktype = SOCK_STREAM;
        if (getaddrinfo(host.c_str(), address.c_str() + colon + 1, &wanted, &found) != 0) found = nullptr;
        for (; found; found = found->ai_next) {
            socket_ = socket(found->ai_family, SOCK_STREAM, 0);
            if (connect(socket_, found->ai_addr, static_cast<int>(found->ai_addrlen)) == 0) break;
        }
#endif
        if (!found) Quit(1, "Nothing answers at that address: check it, and that the match is waiting.");
        const int on = 1;
        setsockopt(socket_, IPPROTO_TCP, TCP_NODELAY, reinterpret_cast<const char*>(&on), sizeof on);
    }

    void Send(const std::string& bytes) {
        for (std::size_t done = 0; done < bytes.size();) {
            const auto sent = send(socket_, bytes.data() + done, static_cast<int>(bytes.size() - done), 0);
            if (sent <= 0) Quit(1, "The match has ended this strategy.");
            done += sent;
        }
    }

    // Waits for the next frame, and returns its kind.
    std::uint32_t NextFrame() {
        filled_ -= end_;
        std::memmove(&received_[0], &received_[end_], filled_);
        FillTo(sizeof(FrameHeader));
        if (received_.compare(0, 7, "{\"type\"") == 0) Quit(1, "The match refused this token.");
        next_ = 0, end_ = sizeof(FrameHeader);
        const auto header = Read<FrameHeader>();
        FillTo(end_ += header.Length);
        return header.Kind;
    }

    // The frame's next record. What a newer botfield adds after the known ones is never read.
    template <class Record>
    Record Read() {
        Record record;
        if (next_ + sizeof record > end_) Quit(1, "The match sent a message that is too short.");
        std::memcpy(&record, &received_[next_], sizeof record);
        next_ += sizeof record;
        return record;
    }

private:
    void FillTo(std::size_t size) {
        if (received_.size() <= size) received_.resize(2 * size);
        while (filled_ < size) {
            const auto got = recv(socket_, &received_[filled_], static_cast<int>(received_.size() - filled_), 0);
            if (got <= 0) Quit(1, "The match has ended this strategy.");
            filled_ += got;
        }
    }

    SOCKET socket_{};
    std::string received_ = std::string(8192, 0);
    std::size_t filled_ = 0, next_ = 0, end_ = 0;
};

template <class Record>
void Append(std::string& bytes, const Record* records, std::size_t count = 1) {
    if (count) bytes.append(reinterpret_cast<const char*>(records), count * sizeof(Record));
}
