import { useEffect, useRef } from 'react';

const BOTTOM_MARGIN_PX = 80;

/**
 * Keeps the page scrolled to the bottom as an element grows. Scrolling up pauses this, and scrolling back down resumes
 * it.
 */
export function useAutoScroll(isEnabled: boolean) {
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!isEnabled || !element.current) return;
    const page = document.documentElement;
    let [isFollowing, lastY] = [true, scrollY];
    const onScroll = () => {
      isFollowing = page.scrollHeight - scrollY - innerHeight < BOTTOM_MARGIN_PX || (isFollowing && scrollY >= lastY);
      lastY = scrollY;
    };
    const growth = new ResizeObserver(() => isFollowing && scrollTo(0, page.scrollHeight));
    growth.observe(element.current);
    addEventListener('scroll', onScroll);
    return () => {
      growth.disconnect();
      removeEventListener('scroll', onScroll);
    };
  }, [isEnabled]);
  return element;
}
