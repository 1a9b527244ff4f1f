// Pixel Depth Offset only pushes away, so the card stands in front of the whole asset. Without it, as in
// every shadow pass, the card's own depth counts, and the centre is nearest the truth.
#if WANT_PIXEL_DEPTH_OFFSET
float lift = 1.0 - InShadowPass;
#else
float lift = 0.0;
#endif
return ov.ov_card(pose, Corner.x, lift);
