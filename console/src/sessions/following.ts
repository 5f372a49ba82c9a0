import { useEffect, useRef } from 'react';

const NEAR = 80;

/**
 * Keeps the page scrolled to the bottom as an element grows. Scrolling up pauses this, and scrolling back down resumes
 * it.
 */
export function useFollowing(isWanted: boolean) {
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!isWanted || !element.current) return;
    const page = document.documentElement;
    let [isFollowing, lastY] = [true, scrollY];
    const onScroll = () => {
      isFollowing = page.scrollHeight - scrollY - innerHeight < NEAR || (isFollowing && scrollY >= lastY);
      lastY = scrollY;
    };
    const growth = new ResizeObserver(() => isFollowing && scrollTo(0, page.scrollHeight));
    growth.observe(element.current);
    addEventListener('scroll', onScroll);
    return () => {
      growth.disconnect();
      removeEventListener('scroll', onScroll);
    };
  }, [isWanted]);
  return element;
}
