// A first strategy. It drives at the ball, or else into a zone, or else at the enemy.
// The editor's Reference lists all that it can see and do, as does Common/General.h.
// GAME = "game.py"
#include <algorithm>
#include <cmath>

#include "Common/General.h"

using namespace GameWorld::General;

// Use these names as in Zone(name), Value(name), Perform(me, name) and Setting(name).
// What this game has is listed here.

namespace Client {
namespace Strategy {

class Player {
public:
    // Called every tick, for the whole team. To remember something, add a member to this class.
    void Move(IWorld* world) {
        // Whatever is hidden, or isn't in this game, is empty or is left out of its list.
        Point target{world->Width() / 2, world->Height() / 2};
        if (const auto ball = world->Ball()) {
            target = *ball;
        } else if (!world->Zones().empty()) {
            target = world->Zones()[0];
        } else if (const auto enemy = world->Enemy()) {
            target = *enemy;
        }

        for (const Robot& me : world->Mine()) {
            // All go to one place, and know nothing of walls or of how to score: mend that!
            if (me.DistanceTo(target) < 0.03) continue;
            const double error = me.AngleTo(target);

            // A motor needs over 0.1 to move at all. These never reverse, which spares their gears.
            const double turn = std::abs(error) > 0.04 ? error + std::copysign(0.15, error) : 0.0;
            const double forward = std::abs(error) < 0.5 ? 0.6 : 0.0;
            world->Drive(me, std::max(forward - turn, 0.0), std::max(forward + turn, 0.0));

            // Only you see this. Whatever you print goes to the log.
            world->DrawLine(me, target);
        }
    }
};

}  // namespace Strategy
}  // namespace Client
