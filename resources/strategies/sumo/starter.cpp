// A first sumo strategy. It charges at its rival, and turns back from the edge of the ring.
// The editor's Reference lists all that it can see and do, as does Common/General.h.
// GAME = "sumo"
#include <cmath>

#include "Common/General.h"

using namespace GameWorld::General;

namespace Client {
namespace Strategy {

class Player {
public:
    // Called 50 times a second.
    void Move(IWorld* world) {
        const Robot& me = world->Me();
        const auto enemy = world->Enemy();
        const auto ring = world->Zone("ring");
        if (!enemy || !ring) return;
        const bool isNearEdge = me.DistanceTo(*ring) > 0.85 * ring->Radius;
        const double turn = isNearEdge ? me.AngleTo(*ring) : me.AngleTo(*enemy);
        const double forward = std::abs(turn) < 0.6 ? 0.7 : 0.0;
        world->Drive(me, forward - 0.5 * turn, forward + 0.5 * turn);
    }
};

}  // namespace Strategy
}  // namespace Client

// What to try next:
// - Pushing tires you. Compare world->Value("stamina_0") and "stamina_1" before you push.
// - Standing in the zone "centre" wins control, and so does touching your rival's side or back.
// - Nobody can push you sideways. When me.Limit falls, turn across the push, and rest.
