namespace BotfieldEnd {}  // An error here means that a brace above isn't closed.
#line 1 "a brace in your file isn't closed"
namespace BotfieldCheck = ::BotfieldEnd;
#line 1 "botfield supplies main(), so remove yours"
int BotfieldMain();
int main() { return BotfieldMain(); }
#line 1 "botfield needs a class Client::Strategy::Player with a public void Move(IWorld* world)"
namespace GameWorld { namespace Strategy { class IWorld; } namespace RoboMaster { class IWorld; } namespace Pool { class IWorld; } namespace General { class IWorld; } }
static Client::Strategy::Player* botfieldPlayer;
// The world that Move takes tells the game.
template <class BotfieldPlayer> BotfieldPlayer& BotfieldAny();
template <class BotfieldPlayer, class = void>
struct BotfieldPlays { using BotfieldWorld = ::GameWorld::Strategy::IWorld; static constexpr auto BotfieldName = "duel"; };
template <class BotfieldPlayer>
struct BotfieldPlays<BotfieldPlayer, decltype(void(BotfieldAny<BotfieldPlayer>().Move(static_cast<::GameWorld::RoboMaster::IWorld*>(nullptr))))> {
    using BotfieldWorld = ::GameWorld::RoboMaster::IWorld;
    static constexpr auto BotfieldName = "robomaster";
};
template <class BotfieldPlayer>
struct BotfieldPlays<BotfieldPlayer, decltype(void(BotfieldAny<BotfieldPlayer>().Move(static_cast<::GameWorld::Pool::IWorld*>(nullptr))))> {
    using BotfieldWorld = ::GameWorld::Pool::IWorld;
    static constexpr auto BotfieldName = "fish";
};
template <class BotfieldPlayer>
struct BotfieldPlays<BotfieldPlayer, decltype(void(BotfieldAny<BotfieldPlayer>().Move(static_cast<::GameWorld::General::IWorld*>(nullptr))))> {
    using BotfieldWorld = ::GameWorld::General::IWorld;
    static constexpr auto BotfieldName = "general";
};
const char* BotfieldGame() { return BotfieldPlays<Client::Strategy::Player>::BotfieldName; }
void BotfieldStart() { botfieldPlayer = new Client::Strategy::Player(); }
void BotfieldMove(void* world) { botfieldPlayer->Move(static_cast<BotfieldPlays<Client::Strategy::Player>::BotfieldWorld*>(world)); }
