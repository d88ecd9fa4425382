// The socket to the match, and the frames that pass over it.

class Connection {
public:
    explicit Connection(const std::string& address) {
#ifdef _WIN32
        WSADATA data;
        WSAStartup(MAKEWORD(2, 2), &data);
#endif
        const std::size_t colon = address.rfind(':');
        const std::size_t bracket = address[0] == '[';  // An IPv6 host stands in brackets.
        const std::string host = address.substr(bracket, colon - 2 * bracket);
        if (host == "fd") {  // A confined strategy inherits its socket.
            socket_ = std::atoi(address.c_str() + colon + 1);
            return;
        }
#ifdef BOTFIELD_PACKAGED  // A packaged strategy plays only locally, and as a static program can't look up names.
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

    // Sends a frame, whose payload `appendPayload` adds to the string that it is given.
    template <class AppendPayload>
    void SendFrame(std::uint32_t kind, AppendPayload appendPayload) {
        messages::FrameHeader header{};
        sending_.resize(sizeof header);
        appendPayload(sending_);
        header.Length = static_cast<std::uint32_t>(sending_.size() - sizeof header);
        header.Kind = kind;
        std::memcpy(&sending_[0], &header, sizeof header);
        Send(sending_);
    }

    // Waits for the next frame, and returns its kind.
    std::uint32_t NextFrame() {
        filled_ -= frameSize_;
        std::memmove(&received_[0], &received_[frameSize_], filled_);
        messages::FrameHeader header;
        FillTo(sizeof header);
        if (received_.compare(0, 7, "{\"type\"") == 0) Quit(1, "The match refused this token.");
        std::memcpy(&header, &received_[0], sizeof header);
        frameSize_ = sizeof header + header.Length;
        FillTo(frameSize_);
        return header.Kind;
    }

    // Returns the current frame's payload. Lists that are read from it hold until the next frame.
    RecordReader Payload() const {
        return {&received_[sizeof(messages::FrameHeader)], frameSize_ - sizeof(messages::FrameHeader)};
    }

private:
    // Waits until at least `size` bytes have been received.
    void FillTo(std::size_t size) {
        if (received_.size() <= size) received_.resize(2 * size);
        while (filled_ < size) {
            const auto got = recv(socket_, &received_[filled_], static_cast<int>(received_.size() - filled_), 0);
            if (got <= 0) Quit(1, "The match has ended this strategy.");
            filled_ += got;
        }
    }

    SOCKET socket_{};
    std::string sending_;
    // The current frame, and then whatever has arrived after it.
    std::string received_ = std::string(8192, 0);
    // The number of bytes in `received_` that hold data.
    std::size_t filled_ = 0;
    // The size of the current frame in bytes, with its header.
    std::size_t frameSize_ = 0;
};
